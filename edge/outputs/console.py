"""Events as JSON Lines on standard output, and a progress bar on standard error."""

import sys

from edge.events.reporter import Report


class Console:
    def write(self, report: Report) -> None:
        for event in report.events:
            print(event.to_json(), flush=True)

    def close(self) -> None:
        pass


class Progress:
    """Goes before `Console` among the outputs, to clear the line that it is about to print on."""

    def __init__(self, frames: int | None) -> None:
        from tqdm import tqdm

        self._bar = tqdm(total=frames, unit=" frames", leave=False, file=sys.stderr, miniters=1)

    def write(self, report: Report) -> None:
        self._bar.update()
        if report.events:
            self._bar.clear()

    def close(self) -> None:
        self._bar.close()
