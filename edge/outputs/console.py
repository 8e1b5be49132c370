"""Events as JSON Lines on standard output, and a log and a progress bar on standard error."""

import logging
import sys

from edge.events.reporter import Report

log = logging.getLogger(__name__)


class Console:
    def __init__(self, with_alerts: bool) -> None:
        self._with_alerts = with_alerts

    def write(self, report: Report) -> None:
        for message in (*report.events, *(report.alerts if self._with_alerts else ())):
            print(message.to_json(), flush=True)

    def close(self) -> None:
        pass


class CameraLog:
    """Logs changes only: a camera may be down for weeks."""

    def __init__(self, live: bool) -> None:
        self._state, self._problem = "down" if live else "ok", ""

    def write(self, report: Report) -> None:
        state, problem = report.state.camera_state, report.view.frame.problem
        if problem not in ("", self._problem):
            log.warning("camera %s", problem)
        if state != self._state:
            log.info("the camera is %s", state)
        self._state, self._problem = state, problem

    def close(self) -> None:
        pass


class Progress:
    """Goes before `Console` among the outputs, to clear the line that it is about to print on."""

    def __init__(self, frames: int | None) -> None:
        from tqdm import tqdm

        self._bar = tqdm(total=frames, unit=" frames", leave=False, file=sys.stderr, miniters=1)

    def write(self, report: Report) -> None:
        self._bar.update()
        if report.events or report.alerts:
            self._bar.clear()

    def close(self) -> None:
        self._bar.close()
