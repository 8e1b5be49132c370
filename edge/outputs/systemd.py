"""Tells systemd that the frame loop runs, as sd_notify(3) describes."""

import os
import socket
import time
from contextlib import suppress

from edge.events.reporter import Report


class Watchdog:
    """Fed by each turn of the loop, which also turns while the camera or the broker is away."""

    def __init__(self, address: str) -> None:
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._interval = int(os.environ.get("WATCHDOG_USEC", 20_000_000)) / 1e6 / 4
        self._due = 0.0

    def write(self, report: Report) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + self._interval
            self._send(f"READY=1\nWATCHDOG=1\nSTATUS=camera {report.state.camera_state}")

    def close(self) -> None:
        self._send("STOPPING=1")
        self._socket.close()

    def _send(self, state: str) -> None:
        with suppress(OSError):  # systemd is busy or restarting, and the next message says it all
            self._socket.sendto(state.encode(), self._address)
