"""A program that writes video into a pipe."""

import os
import select
import shutil
import subprocess
import time

from edge.errors import BadInput, Failure

_KEPT_LOG_BYTES = 2000


def require(program: str, package: str) -> None:
    if not shutil.which(program):
        raise BadInput(f"this source needs {program}: install the package {package}")


class Child:
    """With `descriptor_option`, the video gets a pipe of its own, whose number is appended to that
    last argument, and the program may print what it likes. Otherwise it is standard output."""

    def __init__(self, command: list[str], timeout: float, descriptor_option: str = "") -> None:
        self._program, self._timeout, self._log = command[0], timeout, b""
        self._video, sink = os.pipe()
        try:
            self._process = subprocess.Popen(
                [*command, f"{descriptor_option}{sink}"] if descriptor_option else command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL if descriptor_option else sink,
                stderr=subprocess.PIPE,
                pass_fds=[sink],
            )
        except OSError as error:
            os.close(self._video)
            raise Failure(f"cannot start {self._program}: {error.strerror}") from None
        finally:
            os.close(sink)
        assert self._process.stderr
        self._pipes = [self._video, self._process.stderr.fileno()]

    def read(self, size: int) -> bytearray:
        """Exactly `size` bytes, or a Failure with the program's last words."""
        data = bytearray(size)
        missing, deadline = memoryview(data), time.monotonic() + self._timeout
        while missing:
            left = deadline - time.monotonic()
            if left <= 0 or not self._pipes:
                raise Failure(f"{self._program} gives no frames{self._last_words()}")
            for pipe in select.select(self._pipes, [], [], left)[0]:
                if pipe == self._video:
                    count = os.readv(pipe, [missing])
                    missing = missing[count:]
                else:
                    count = len(text := os.read(pipe, _KEPT_LOG_BYTES))
                    self._log = (self._log + text)[-_KEPT_LOG_BYTES:]
                if not count:
                    self._pipes.remove(pipe)
        return data

    def read_line(self) -> bytes:
        line = b""
        while not line.endswith(b"\n") and len(line) < 200:
            line += self.read(1)
        return line

    def close(self) -> None:
        with self._process:
            self._process.kill()
        os.close(self._video)

    def _last_words(self) -> str:
        lines = self._log.decode(errors="replace").splitlines()
        errors = [line for line in lines if "error" in line.lower() or "erroneous" in line]
        return f": {errors[0]}" if errors else ""
