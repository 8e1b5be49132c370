"""What the pipeline says about one person in one frame."""

from dataclasses import dataclass

UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Person:
    id: int
    """Counts from 1. Once an id has left the list, it never returns."""
    box: tuple[float, float, float, float]
    """Left, top, width and height as shares of the frame, inside 0..1."""
    labels: dict[str, str]
    """Level to smoothed label, or `UNKNOWN`."""
    confidence: dict[str, float]
    """Level to how likely its label is, 0..1."""
