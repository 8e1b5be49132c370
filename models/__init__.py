"""The shipped models, installed as `edge.models`."""
