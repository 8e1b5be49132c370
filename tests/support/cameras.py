"""Network cameras on loopback."""

import base64
import itertools
import json
import subprocess
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2

from tests.support.needs import program
from tests.support.process import Process, Server
from tests.support.scene import FPS, picture


def ffmpeg(source, options, target, before=""):
    command = [program("ffmpeg"), "-v", "error", "-y", *before.split(), "-i", source]
    subprocess.run([*command, *options.split(), "-threads", "1", target], check=True)
    return target


class RtspCamera(Server):
    """mediamtx, fed a clip in a loop by ffmpeg."""

    def __init__(self, folder, clip, login=None):
        super().__init__(folder)
        self.url, self._login, self._feed = f"rtsp://127.0.0.1:{self.port}/cam", login, None
        self.show(clip)

    def show(self, clip, options=""):
        """From the next start."""
        encoding = f"-c:v libx264 -pix_fmt yuv420p -g {FPS} -bf 0 {options}"
        self._clip = ffmpeg(clip, encoding, self.folder / "loop.mp4")

    def command(self):
        user, password = self._login or ("any", "")
        config = {
            "rtspAddress": f"127.0.0.1:{self.port}",
            "readTimeout": "10m",  # or a long freeze would end the feed
            "rtspTransports": ["tcp"],
            **dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False),
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                {"user": user, "pass": password, "permissions": [{"action": "read"}]},
            ],
            "paths": {"cam": {}},
        }
        (self.folder / "mediamtx.yml").write_text(json.dumps(config))
        return program("mediamtx"), "mediamtx.yml"

    def start(self):
        super().start()
        looping = "-v", "error", "-re", "-stream_loop", "-1", "-i", self._clip
        sending = "-c", "copy", "-f", "rtsp", "-rtsp_transport", "tcp", self.url
        self._feed = Process(program("ffmpeg"), *looping, *sending)
        return self

    def close(self):
        if self._feed:
            self._feed.close()
            self._feed = None
        super().close()


class MjpegCamera(ThreadingHTTPServer):
    """Sends `draw(frame number)`. When that gives None, it sends nothing but stays connected."""

    def __init__(self, draw=picture, login=None):
        super().__init__(("127.0.0.1", 0), _Mjpeg)
        self.draw, self.login, self.closed = draw, login, False
        self.url = f"http://127.0.0.1:{self.server_port}/video"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def close(self):
        self.closed = True
        self.shutdown()
        self.server_close()


class _Mjpeg(BaseHTTPRequestHandler):
    def do_GET(self):
        login = (
            self.server.login and f"Basic {base64.b64encode(self.server.login.encode()).decode()}"
        )
        with suppress(OSError):
            if self.path != "/video":
                self.send_error(404)
            elif login and self.headers["Authorization"] != login:
                self._begin(401, "WWW-Authenticate", 'Basic realm="camera"')
            else:
                self._begin(200, "Content-Type", "multipart/x-mixed-replace; boundary=frame")
                self._stream()

    def _begin(self, status, *header):
        self.send_response(status)
        self.send_header(*header)
        self.end_headers()

    def _stream(self):
        for index in itertools.takewhile(lambda _: not self.server.closed, itertools.count()):
            if (image := self.server.draw(index)) is not None:
                jpeg = cv2.imencode(".jpg", image)[1].tobytes()
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                self.wfile.write(head.encode() + jpeg + b"\r\n")
            time.sleep(1 / FPS)

    def log_message(self, *_):
        pass
