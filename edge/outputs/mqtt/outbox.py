"""Unacknowledged letters, in order: the older on disk, the newer in memory."""

import logging
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from edge.outputs.mqtt.spool import Letter, Spool, SpoolError

log = logging.getLogger(__name__)

SPOOL_AFTER = 1.5
"""Seconds. With the publisher's tick and the write itself, a letter is on disk within 2."""
MAX_IN_MEMORY = 10_000
_BATCH = 100


class Outbox:
    """A letter's number is its place in the order, and stays so while older ones leave."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._memory: deque[tuple[float, Letter]] = deque()
        self._given_up = 0
        self._next_write = 0.0
        self._problem = ""
        with self._despite_the_disk():
            spool.resume()
        self._end = len(spool)

    def __len__(self) -> int:
        return len(self._spool) + len(self._memory)

    @property
    def dropped(self) -> int:
        return self._given_up + self._spool.evicted

    def put(self, letter: Letter, now: float) -> None:
        self._memory.append((now, letter))
        self._end += 1
        if len(self._memory) >= MAX_IN_MEMORY and not self._problem:
            self._spill()
        if len(self._memory) > MAX_IN_MEMORY:
            self._drop(len(self._spool) + 1)

    def starting_at(self, number: int, limit: int) -> list[tuple[int, Letter]]:
        """Up to `limit` letters with their numbers, from `number` or else from the oldest."""
        number = max(number, self._oldest)
        skip, letters = number - self._oldest, []
        if skip < len(self._spool):
            with self._despite_the_disk():
                letters = self._spool.read(skip, limit)
            if not letters:  # a failing disk must not hold up the letters in memory
                self._drop(len(self._spool))
        else:
            skip -= len(self._spool)
            letters = [letter for _, letter in islice(self._memory, skip, skip + limit)]
        return list(enumerate(letters, number))

    def acknowledge(self, number: int) -> None:
        """Removes that letter and all before it."""
        self._remove(max(number + 1 - self._oldest, 0))

    def tend(self, now: float) -> None:
        """Writes to disk what has waited too long. Call it several times a second."""
        if now >= self._next_write or not self:
            if self._memory and now - self._memory[0][0] >= SPOOL_AFTER:
                self._spill()
            with self._despite_the_disk():
                self._spool.sync()
            self._next_write = now + (SPOOL_AFTER if self._problem else 0.1)

    def close(self) -> bool:
        """Returns whether all that is left is safe on disk."""
        self._spill()
        with self._despite_the_disk():
            self._spool.sync()
        self._spool.close()
        return not self._memory

    @property
    def _oldest(self) -> int:
        return self._end - len(self)

    def _drop(self, count: int) -> None:
        self._given_up += count
        self._remove(count)

    def _remove(self, count: int) -> None:
        spooled = min(count, len(self._spool))
        self._spool.discard(spooled)
        for _ in range(count - spooled):
            self._memory.popleft()

    def _spill(self) -> None:
        with self._despite_the_disk():
            while batch := [letter for _, letter in islice(self._memory, _BATCH)]:
                self._spool.append(batch)
                self._problem = ""
                for _ in batch:
                    self._memory.popleft()

    @contextmanager
    def _despite_the_disk(self) -> Iterator[None]:
        try:
            yield
        except SpoolError as error:
            if str(error) != self._problem:
                log.warning("cannot use the spool %s: %s", self._spool.path, error)
            self._problem = str(error)
