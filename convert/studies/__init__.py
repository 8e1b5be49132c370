"""Experiments behind the designs. Nothing that they train is shipped."""
