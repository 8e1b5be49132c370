"""The settings that describe a site: zones, masks, lines and rules."""

import re
from datetime import datetime, timedelta
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, ConfigDict, Field, field_validator, model_validator

from edge.messages import NAME_PATTERN, Share
from edge.options import Options

Point = tuple[Share, Share]
Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_CLOCK = r"([01]?\d|2[0-3]|24(?=:00)):([0-5]\d)"


def _fit_for_topics(name: str) -> str:
    if not re.fullmatch(NAME_PATTERN, name):
        raise ValueError(f"{name!r} is not 1 to 24 of A-Z, a-z, 0-9, _ and -")
    return name


Name = Annotated[str, AfterValidator(_fit_for_topics)]


def side_of(start: Point, end: Point, point: Point) -> float:
    """Positive to the right of one who walks from start to end, as the picture shows it."""
    (ax, ay), (bx, by), (x, y) = start, end, point
    return (bx - ax) * (y - ay) - (by - ay) * (x - ax)


class Area(Options):
    polygon: list[Point] = Field(
        min_length=3, max_length=100, description="Corners as [x, y], in shares of the frame."
    )

    @field_validator("polygon")
    @classmethod
    def _has_an_inside(cls, polygon: list[Point]) -> list[Point]:
        if all(abs(side_of(polygon[0], a, b)) < 1e-9 for a in polygon for b in polygon):
            raise ValueError("its corners lie on one line")
        return polygon


class Line(Options):
    points: tuple[Point, Point] = Field(description="Its two ends, in shares of the frame.")
    direction: Literal["left", "right", "both"] = Field(
        default="both",
        description="The side to cross to, looking from its first end to its second.",
    )

    @field_validator("points")
    @classmethod
    def _has_a_length(cls, points: tuple[Point, Point]) -> tuple[Point, Point]:
        if points[0] == points[1]:
            raise ValueError("its ends are the same point")
        return points


class Rule(Options):
    """Any other key is a level, and its value a label or a list of labels."""

    model_config = ConfigDict(extra="allow")

    zone: str | None = Field(default=None, description="The person's feet are in this zone.")
    line: str | None = Field(default=None, description="The person crosses this line.")
    min_seconds: float = Field(default=0, ge=0, description="How long it must hold.")
    min_count: int = Field(default=1, ge=1, description="How many people it takes.")
    days: list[Day] = Field(default=list(get_args(Day)), min_length=1, description="In local time.")
    hours: str = Field(default="00:00-24:00", description="In local time, such as `22:00-06:00`.")
    cooldown: float = Field(default=0, ge=0, description="Seconds from one start to the next.")
    snapshot: bool = Field(default=False, description="Publish a small JPEG with each start.")

    @property
    def labels(self) -> dict[str, list[object]]:
        given = self.model_extra or {}
        return {k: v if isinstance(v, list) else [v] for k, v in given.items()}

    def is_armed(self, local: datetime) -> bool:
        """Hours that pass midnight belong to the day on which they begin."""
        start, end = _minutes(self.hours)
        since_start = local - timedelta(minutes=start)
        within = 60 * since_start.hour + since_start.minute < ((end - start) % 1440 or 1440)
        return within and get_args(Day)[since_start.weekday()] in self.days

    @model_validator(mode="after")
    def _can_come_true(self) -> "Rule":
        _minutes(self.hours)
        if self.line and (self.min_seconds or self.min_count > 1):
            raise ValueError("a crossing is one person's instant: drop min_seconds and min_count")
        return self


def _minutes(hours: str) -> tuple[int, int]:
    if not (times := re.fullmatch(f"{_CLOCK} ?- ?{_CLOCK}", hours)):
        raise ValueError('hours should look like "22:00-06:00"')
    return 60 * int(times[1]) + int(times[2]), 60 * int(times[3]) + int(times[4])
