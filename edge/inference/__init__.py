"""The int8 models: what the manifest says of them, and how they run."""
