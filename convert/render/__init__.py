"""Synthetic footage: motion capture on dressed figures, filmed by a flawed camera."""
