"""A web page that shows what the box sees. All the work is done when a browser asks."""

import base64
import hmac
import json
import logging
import socket
import threading
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any

import cv2
import numpy as np

from edge.address import is_loopback
from edge.errors import Failure
from edge.events.changes import describe
from edge.events.reporter import Report
from edge.messages import Message
from edge.outputs.drawing import annotate, as_jpeg, canvas_size
from edge.person import Person
from edge.pipeline import Pipeline
from edge.settings import Settings

log = logging.getLogger(__name__)

_PAGE = Path(__file__).with_name("preview.html")
_POLICY = (
    "default-src 'none'; img-src data:; connect-src 'self'; frame-ancestors 'none';"
    " script-src 'unsafe-inline'; style-src 'unsafe-inline'"
)
_BDI_IN_WAI = 0.6


class Preview(ThreadingTCPServer):
    daemon_threads = allow_reuse_address = True

    def __init__(self, settings: Settings, pipeline: Pipeline) -> None:
        self.settings, self._pipeline = settings, pipeline
        self._latest: tuple[Report, np.ndarray | None] | None = None
        self._latencies: deque[float] = deque(maxlen=120)
        self._messages: deque[Message] = deque(maxlen=30)
        host, port = settings.preview.host, settings.preview.port
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except OSError as error:
            raise Failure(f"the preview cannot use {host} port {port}: {error.strerror}") from None
        threading.Thread(target=self.serve_forever, name="preview", daemon=True).start()
        log.info("the preview is at http://%s:%s/", f"[{host}]" if ":" in host else host, port)

    def write(self, report: Report) -> None:
        image = report.view.frame.image
        self._latest = report, self._latest[1] if image is None and self._latest else image
        self._messages.extend((*report.events, *report.alerts))
        if report.view.latency is not None:
            self._latencies.append(report.view.latency)

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def view(self, chosen: str) -> dict[str, Any] | None:
        """All that the page shows. `chosen` is a person's id; without one, the first is taken."""
        if not self._latest:
            return None
        report, image = self._latest
        people = report.view.people
        person = next((p for p in people if str(p.id) == chosen), people[0] if people else None)
        if image is not None:
            image = annotate(image, report, self.settings, canvas_size(image))
        return {
            "state": json.loads(report.state.to_json()),
            "picture": None if image is None else _data_url(image),
            "people": [describe(person) for person in people],
            "chosen": person.id if person else None,
            "images": self._motion_images(person) if person else {},
            "latencies_ms": [round(1000 * seconds, 1) for seconds in self._latencies.copy()],
            "budget_ms": 1000 * self.settings.budget,
            "messages": [json.loads(message.to_json()) for message in self._messages.copy()],
        }

    def _motion_images(self, person: Person) -> dict[str, str]:
        if (scene := self._pipeline.scene) is None:
            return {}
        left, top, width, height = person.box
        centre = (left + width / 2) * scene.width, (top + height / 2) * scene.height
        side = max(round(1.2 * height * scene.height), 4)
        planes = scene.bdi, scene.mhi
        bdi, mhi = (cv2.getRectSubPix(plane, (side * 3 // 4, side), centre) for plane in planes)
        wai = cv2.addWeighted(bdi, _BDI_IN_WAI, mhi, 1 - _BDI_IN_WAI, 0)
        return {"BDI": _data_url(bdi), "MHI": _data_url(mhi), "WAI": _data_url(wai)}


def _data_url(image: np.ndarray) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(as_jpeg(image)).decode()}"


class _Handler(BaseHTTPRequestHandler):
    server: Preview
    timeout = 5

    def handle(self) -> None:
        with suppress(ConnectionError):  # a phone that left the network
            super().handle()

    def do_GET(self) -> None:
        path, _, chosen = self.path.partition("?")
        if path == "/":
            self._send("text/html; charset=utf-8", _PAGE.read_bytes())
        elif path != "/view":
            self.send_error(404)
        elif not self._is_allowed():
            self.send_error(403)
        else:
            self._send("application/json", json.dumps(self.server.view(chosen)).encode())

    def _is_allowed(self) -> bool:
        if token := self.server.settings.preview.token:
            given = self.headers.get("Authorization", "").encode()
            return hmac.compare_digest(given, f"Bearer {token.get_secret_value()}".encode())
        # Or any web site could point a name of its own at 127.0.0.1 and read the picture.
        host = self.headers.get("Host", "")
        return is_loopback(host) or is_loopback(host.rpartition(":")[0])

    def _send(self, kind: str, body: bytes) -> None:
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("Content-Security-Policy", _POLICY)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass
