"""Lines for standard error: one line each, with no password, and too few to fill an SD card."""

import logging
import time
from collections import Counter
from collections.abc import Callable

from edge.address import hide_logins


def printable(text: str) -> str:
    """Escapes line breaks and terminal controls."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def one_line(message: object) -> str:
    return f"actionedge: {printable(hide_logins(str(message)))}"


class RateLimit(logging.Filter):
    """Lets each line of code log `burst` times in `period` seconds, and counts the rest."""

    def __init__(
        self, burst: int = 10, period: float = 600, clock: Callable[[], float] = time.monotonic
    ) -> None:
        super().__init__()
        self._burst, self._period, self._clock = burst, period, clock
        self._since: dict[object, float] = {}
        self._count: Counter[object] = Counter()

    def filter(self, record: logging.LogRecord) -> bool:
        place, now = (record.pathname, record.lineno), self._clock()
        if now - self._since.setdefault(place, now) >= self._period:
            self._since[place] = now
            if (held := self._count.pop(place) - self._burst) > 0:
                record.msg = f"{record.msg} ({held} more like this were not logged)"
        self._count[place] += 1
        return self._count[place] <= self._burst


class _OneLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return one_line(record.getMessage())


def log_to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.addFilter(RateLimit())
    handler.setFormatter(_OneLine())
    logging.basicConfig(level=logging.INFO, handlers=[handler])
