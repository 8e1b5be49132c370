"""Frames from files and cameras."""
