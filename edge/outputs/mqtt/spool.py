"""A first-in, first-out queue of messages in an SQLite file, which exists only when needed."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from sqlite3 import Connection

FORMAT = 1
_PAGE = 4096
_JOURNAL_BYTES = 32 * _PAGE
_EVICTED_AT_ONCE = 50


class Letter(NamedTuple):
    topic: str
    payload: str | bytes


class SpoolError(Exception):
    pass


class Spool:
    """Rows have consecutive ids, of which `_first` to `_end` are still wanted."""

    def __init__(self, path: Path, max_bytes: int) -> None:
        self.path, self._max_bytes = path, max_bytes
        self._journal = path.with_name(f"{path.name}-journal")
        self.evicted = 0
        """Letters that made room for newer ones, or went with a damaged file."""
        self._db: Connection | None = None
        self._first = self._end = self._deleted_below = 0

    def __len__(self) -> int:
        return self._end - self._first

    def resume(self) -> None:
        """Takes over what an earlier run left."""
        if self.path.exists():
            with self._opened(resuming=True):
                pass

    def append(self, letters: Sequence[Letter]) -> None:
        """When the file or the disk is full, the oldest letters make room."""
        with self._opened() as db:
            while not self._insert(db, letters):
                if not self:
                    raise SpoolError("the disk is full")
                count = min(len(self), _EVICTED_AT_ONCE)
                self.evicted += count
                self.discard(count)
                self.sync()

    def read(self, skip: int, limit: int) -> list[Letter]:
        query = "SELECT topic, payload FROM letters WHERE id >= ? ORDER BY id LIMIT ?"
        with self._opened() as db:
            return [Letter(*row) for row in db.execute(query, (self._first + skip, limit))]

    def discard(self, count: int) -> None:
        """Forgets the oldest. They stay on disk until `sync`, which saves a write for each."""
        self._first += count

    def sync(self) -> None:
        while self._deleted_below < self._first:
            # In steps that fit the journal, since a full disk would not let it grow.
            below = min(self._first, self._deleted_below + 4 * _EVICTED_AT_ONCE)
            with self._opened() as db:
                db.execute("DELETE FROM letters WHERE id < ?", (below,))
            self._deleted_below = below

    def close(self) -> None:
        if self._db:
            if not self:  # while the lock is still ours
                with suppress(OSError):
                    self.path.unlink()
                    self._journal.unlink()
            self._db.close()
            self._db = None

    def _insert(self, db: "Connection", letters: Sequence[Letter]) -> bool:
        rows = [(self._end + i, *letter) for i, letter in enumerate(letters)]
        try:
            with db:
                db.executemany("INSERT INTO letters VALUES (?, ?, ?)", rows)
        except db.OperationalError as error:
            if "is full" not in str(error):
                raise
            return False
        self._end += len(rows)
        return True

    @contextmanager
    def _opened(self, resuming: bool = False) -> Iterator["Connection"]:
        """One transaction."""
        import sqlite3

        try:
            self._db = self._db or self._open(resuming)
            with self._db:
                yield self._db
        except (sqlite3.OperationalError, OSError) as error:
            raise SpoolError(str(error)) from None
        except sqlite3.DatabaseError as error:
            raise SpoolError(f"{error}; {self._set_aside()}") from None

    def _open(self, resuming: bool) -> "Connection":
        import sqlite3

        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        db = sqlite3.connect(self.path, timeout=0, check_same_thread=False)
        try:
            db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
            if (found := db.execute("PRAGMA user_version").fetchone()[0]) not in (0, FORMAT):
                raise sqlite3.DatabaseError(
                    f"its format is {found}, and this version reads {FORMAT}"
                )
            db.executescript(f"""
                PRAGMA journal_mode = PERSIST;
                PRAGMA page_size = {_PAGE};
                PRAGMA cache_size = 64;
                PRAGMA max_page_count = {self._max_bytes // _PAGE};
                PRAGMA user_version = {FORMAT};
                CREATE TABLE IF NOT EXISTS letters (id INTEGER PRIMARY KEY, topic TEXT, payload);
            """)
            first, last = db.execute("SELECT min(id), max(id) FROM letters").fetchone()
            if first is not None and not resuming:
                raise SpoolError("another process with this camera's name has used it")
            with self._journal.open("ab") as journal:  # room to delete in, once the disk is full
                journal.write(bytes(max(_JOURNAL_BYTES - journal.tell(), 0)))
        except BaseException:
            db.close()
            raise
        if first is not None:
            self._first, self._deleted_below, self._end = first, first, last + 1
        return db

    def _set_aside(self) -> str:
        """A file that cannot be read is kept for a person to look at, and a new one begun."""
        if self._db:
            self._db.close()
        self.evicted += len(self)
        self._db, self._first, self._end, self._deleted_below = None, 0, 0, 0
        aside = self.path.with_suffix(f".unreadable-{time.time():.0f}")
        try:
            self.path.rename(aside)
            self._journal.unlink(missing_ok=True)
        except OSError as error:
            return f"it cannot be moved aside: {error.strerror}"
        return f"it is now {aside.name}"
