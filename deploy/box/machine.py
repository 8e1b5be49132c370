"""The box's files and programs. Each write is whole or absent after a power cut."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from edge.errors import Failure

USER = "actionedge"
HOME = "opt/actionedge"
STATE = "var/lib/actionedge"
_PATIENCE = 900


@dataclass(frozen=True)
class Machine:
    root: Path = Path("/")

    def attempt(self, *command: str | Path, **options: Any) -> tuple[int, str]:
        """A program's exit code, and all that it printed."""
        try:
            done = subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=_PATIENCE,
                **options,
            )
        except FileNotFoundError:
            return 127, "it is not installed"
        except subprocess.TimeoutExpired:
            return 124, f"it did not end in {_PATIENCE} s"
        return done.returncode, done.stdout.decode(errors="replace").strip()

    def run(self, *command: str | Path) -> str:
        code, said = self.attempt(*command)
        if code:
            raise Failure(f"{command[0]} failed: {last_line(said) or f'exit code {code}'}")
        return said

    def read(self, name: str) -> str:
        path = self.root / name
        return path.read_text(errors="replace").strip("\0\n ") if path.exists() else ""

    @property
    def serial(self) -> str:
        serial = self.read("sys/firmware/devicetree/base/serial-number")
        return (serial or self.read("etc/machine-id"))[-8:].lower()


def last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]


def write(path: Path, text: str, mode: int = 0o644) -> None:
    draft = _draft(path)
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT, mode), "wb") as file:
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def link(path: Path, target: str | Path) -> None:
    draft = _draft(path)
    draft.symlink_to(target)
    draft.replace(path)


def _draft(path: Path) -> Path:
    """Hidden, so that no program takes it for one of its settings."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}~")
    draft.unlink(missing_ok=True)
    return draft
