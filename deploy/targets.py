"""The systems that bundles are built for, and the versions pinned for each."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from edge.errors import Failure

ROOT = Path(__file__).parents[1]
_ALSO = """
pip  # for the installer
tomli-w
backports-strenum<1.3; python_version >= "3.11"  # pip heeds its cap on Python, and uv does not
"""


@dataclass(frozen=True)
class Target:
    name: str
    python: str
    glibc: int
    """The minor version."""
    machine: str = "aarch64"

    @property
    def pins(self) -> Path:
        return ROOT / "deploy/pins" / f"{self.name}.txt"

    @property
    def platforms(self) -> list[str]:
        """Every wheel tag that it can run, which pip does not work out from the newest."""
        tags = [f"manylinux_2_{minor}" for minor in range(self.glibc, 16, -1)]
        return [f"{tag}_{self.machine}" for tag in (*tags, "manylinux2014")]

    def resolve(self, *options: str | Path) -> str:
        """With uv, since pip would apply this computer's Python to the dependencies' markers."""
        return module(
            "uv",
            *("pip", "compile", ROOT / "pyproject.toml", "-", *options),
            *("--python-version", self.python, "--only-binary", ":all:"),
            *("--python-platform", f"{self.machine}-manylinux_2_{self.glibc}"),
            *("--no-header", "--no-annotate", "--quiet"),
            given=_ALSO,
        )


TARGETS = {
    target.name: target
    for target in (
        Target("bookworm", "3.11", 36),
        Target("trixie", "3.13", 40),  # it has 2.41, for which there is no wheel tag yet
        Target("jetpack6", "3.10", 35),
        Target("jetpack7", "3.12", 39),
    )
}


def module(name: str, *arguments: str | Path, given: str = "") -> str:
    """Runs a tool of this Python's."""
    command = [sys.executable, "-m", name, *map(str, arguments)]
    done = subprocess.run(command, input=given, capture_output=True, text=True)
    if done.returncode:
        raise Failure(f"{name} failed: {' '.join(done.stderr.split())[-400:]}")
    return done.stdout
