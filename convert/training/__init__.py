"""From stills to float checkpoints, and from those to int8 models."""
