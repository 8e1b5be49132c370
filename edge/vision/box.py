"""Boxes in the pixels of the analysed picture."""

from typing import NamedTuple


class Box(NamedTuple):
    x: float
    """The centre's column."""
    y: float
    """The centre's row."""
    width: float
    height: float

    @classmethod
    def between(cls, left: float, top: float, right: float, bottom: float) -> "Box":
        return cls((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)

    @property
    def size(self) -> float:
        """The longer side: a body height, whether the body stands or lies."""
        return self.height if self.height > self.width else self.width

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def edges(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        x, y, width, height = self
        return x - width / 2, y - height / 2, x + width / 2, y + height / 2

    def clipped(self, width: float, height: float) -> "Box":
        """The part inside a picture of that size."""
        left, top, right, bottom = self.edges
        left, top = min(max(left, 0.0), width), min(max(top, 0.0), height)
        return Box.between(left, top, max(min(right, width), left), max(min(bottom, height), top))

    def shares(self, width: int, height: int) -> tuple[float, float, float, float]:
        """Left, top, width and height of the part inside a picture, as shares of it."""
        left, top, right, bottom = self.edges
        left, top = min(max(left / width, 0.0), 1.0), min(max(top / height, 0.0), 1.0)
        right, bottom = min(right / width, 1.0), min(bottom / height, 1.0)
        return left, top, max(right - left, 0.0), max(bottom - top, 0.0)

    def region(self, scale: float = 1.0, margin: float = 0.0) -> tuple[slice, slice]:
        """Its rows and columns in a picture `scale` times as large, with a margin in sizes."""
        left, top, right, bottom = self.edges
        pad = margin * self.size
        return (
            slice(max(int((top - pad) * scale), 0), max(int((bottom + pad) * scale) + 1, 0)),
            slice(max(int((left - pad) * scale), 0), max(int((right + pad) * scale) + 1, 0)),
        )

    def shared(self, other: "Box") -> float:
        """The area that both cover."""
        x, y, width, height = self
        across = (width + other.width) / 2 - abs(x - other.x)
        if across <= 0:
            return 0.0
        down = (height + other.height) / 2 - abs(y - other.y)
        return min(across, width, other.width) * max(min(down, height, other.height), 0.0)

    def iou(self, other: "Box") -> float:
        shared = self.shared(other)
        return shared and shared / (self.area + other.area - shared)
