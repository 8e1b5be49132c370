"""Programs that a test starts, harms and ends."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time

from tests.support.needs import ROOT

PATIENCE = 60
"""Seconds. Far above what anything should take, so that a busy machine fails no test."""


def eventually(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Process:
    def __init__(self, *command, env=None, cwd=ROOT, stdout=None):
        self._out, self._err = (tempfile.TemporaryFile() for _ in range(2))  # noqa: SIM115
        self.popen = subprocess.Popen(
            [str(part) for part in command],
            stdin=subprocess.DEVNULL,
            stdout=stdout or self._out,
            stderr=self._err,
            env=os.environ | {name: str(value) for name, value in (env or {}).items()},
            cwd=cwd,
        )

    @property
    def out(self):
        return os.pread(self._out.fileno(), 2**26, 0).decode()

    @property
    def err(self):
        return os.pread(self._err.fileno(), 2**26, 0).decode()

    @property
    def lines(self):
        """The whole lines of standard output, as JSON."""
        return [json.loads(line) for line in self.out.split("\n")[:-1]]

    def wait(self, seconds=PATIENCE):
        return self.popen.wait(seconds)

    def freeze(self):
        self.popen.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.popen.send_signal(signal.SIGCONT)

    def terminate(self):
        self.popen.terminate()
        return self.wait()

    def kill(self):
        self.popen.kill()
        self.wait()

    def close(self):
        self.kill()
        self._out.close()
        self._err.close()


class Product(Process):
    """Settings are keywords, with `__` for nesting."""

    def __init__(self, *arguments, env=None, stdout=None, real=False, **settings):
        variables = {f"ACTIONEDGE_{key.upper()}": value for key, value in settings.items()}
        module = "edge" if real else "tests.support.scripted"
        env = variables | (env or {})
        super().__init__(sys.executable, "-m", module, *arguments, env=env, stdout=stdout)


class Server:
    """A program that listens on one loopback port, and can be started again on it."""

    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.port, self.process = folder, free_port(), None

    def start(self):
        self.close()
        self.process = Process(*self.command(), cwd=self.folder)
        eventually(lambda: is_listening(self.port) or self.process.popen.poll() is not None)
        assert self.process.popen.poll() is None, self.process.out + self.process.err
        return self

    def close(self):
        if self.process:
            self.process.close()
            self.process = None
