"""What changed from one frame to the next, as messages."""
