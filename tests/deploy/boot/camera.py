"""Runs in the guest: serves the JPEG files beside it as a Motion JPEG camera, on loopback."""

import itertools
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FPS = 4
"""What an emulated CPU keeps up with."""


class Stream(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        for path in itertools.cycle(sorted(Path(__file__).parent.glob("*.jpg"))):
            jpeg = path.read_bytes()
            head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
            self.wfile.write(head.encode() + jpeg + b"\r\n")
            time.sleep(1 / FPS)


ThreadingHTTPServer(("127.0.0.1", 8081), Stream).serve_forever()
