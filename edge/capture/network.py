"""RTSP and HTTP cameras."""

import re
import socket

import cv2

from edge.address import Address, explain_socket_error
from edge.capture.camera import Picture, Pictures
from edge.capture.decoder import open_decoder
from edge.errors import Failure
from edge.settings import CaptureSettings

SCHEMES = ("rtsp", "rtsps", "http", "https")
_KNOCK_SECONDS = 1.5


class NetworkCamera:
    def __init__(self, address: Address, settings: CaptureSettings) -> None:
        self._address, self._settings = settings.applied_to(address), settings
        self._rtsp = address.scheme.startswith("rtsp")
        self.name = str(address)

    def pictures(self) -> Pictures:
        # FFmpeg would otherwise watch seconds of video to guess a frame rate that nobody needs.
        options = "fpsprobesize;0|allowed_media_types;video"
        options += f"|rtsp_transport;{self._settings.transport}"
        url, timeout = self._address.url_with_login(), self._settings.timeout
        decoder = open_decoder(url, "its picture", options, timeout)
        try:
            if not decoder.isOpened():
                raise Failure(self._diagnose())
            while decoder.grab():
                # Motion JPEG over HTTP has no clock: FFmpeg makes up 25 frames a second.
                stamp = decoder.get(cv2.CAP_PROP_POS_MSEC) / 1000 if self._rtsp else None
                yield Picture(lambda: decoder.retrieve()[1], stamp)
        finally:
            decoder.release()

    def _diagnose(self) -> str:
        """OpenCV never says why it failed, so ask the camera directly, with no password."""
        try:
            status = self._knock()
        except OSError as error:
            return explain_socket_error(error)
        if status in (401, 403) and self._address.username:
            return "it refused the login, or the path is wrong: check user, password and path"
        if status in (401, 403):
            return "it demands a login: set capture.username and capture.password"
        if status in (400, 404):
            return "it has no stream at that path: check the URL against the camera's manual"
        return "it answers but sends no video that can be decoded: check the URL and the codec"

    def _knock(self) -> int | None:
        """The status code with which it answers a request for the stream."""
        address = self._address
        request = (
            f"DESCRIBE {address}{address.path} RTSP/1.0\r\nCSeq: 1"
            if self._rtsp
            else f"GET {address.path or '/'} HTTP/1.0\r\nHost: {address.endpoint}"
        )
        with socket.create_connection((address.host, address.port), _KNOCK_SECONDS) as connection:
            if address.scheme.endswith("s"):
                return None
            connection.sendall(f"{request}\r\n\r\n".encode())
            status = re.match(rb"\S+ (\d{3})", connection.recv(64))
        return int(status[1]) if status else None
