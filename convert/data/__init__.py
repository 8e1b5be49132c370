"""Labelled stills, from renderings, photos and real clips."""
