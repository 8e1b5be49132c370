"""What every output can do."""

from typing import Protocol

from edge.events.reporter import Report


class Output(Protocol):
    def write(self, report: Report) -> None: ...

    def close(self) -> None: ...
