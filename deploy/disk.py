"""A disk image laid out as Raspberry Pi OS is, read and written with no root and no mount."""

import os
import shutil
import struct
import subprocess
from pathlib import Path

from edge.errors import BadInput, Failure

_SECTOR = 512
_FAT, _LINUX = (0x06, 0x0B, 0x0C, 0x0E), 0x83
_PACKAGES = {"mcopy": "mtools", "mtype": "mtools", "debugfs": "e2fsprogs"}


def find_tool(name: str) -> str:
    places = os.pathsep.join([os.environ["PATH"], "/usr/sbin", "/sbin"])
    if not (path := shutil.which(name, path=places)):
        raise Failure(f"this needs {name}: install the package {_PACKAGES[name]}")
    return path


class Disk:
    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            table = file.read(_SECTOR).ljust(_SECTOR)
        (boot_type, boot, _), (root_type, root, sectors) = struct.iter_unpack(
            "<4xB3xII", table[446:478]
        )
        if table[510:] != b"\x55\xaa" or boot_type not in _FAT or root_type != _LINUX:
            raise BadInput("BASE is not Raspberry Pi OS: it has no FAT boot and Linux root")
        if path.stat().st_size < (root + sectors) * _SECTOR:
            raise BadInput("BASE is cut short: download it again")
        # By bare name, since each tool reads meaning into some of a path's characters.
        self._boot = f"{path.name}@@{boot * _SECTOR}"
        self._root = f"{path.name}?offset={root * _SECTOR}"

    def read_boot(self, name: str) -> str | None:
        done = self._call("mtype", "-i", self._boot, f"::{name}")
        return None if done.returncode else done.stdout

    def copy_to_boot(self, folder: Path) -> None:
        """All that the folder holds."""
        paths = sorted(folder.absolute().iterdir())
        done = self._call("mcopy", "-i", self._boot, "-s", "-Q", "-D", "o", *paths, "::")
        if done.returncode:
            raise Failure(f"cannot fill the boot partition: {' '.join(done.stderr.split())}")

    def ask_root(self, request: str) -> str:
        """Empty if the request names something that is not there."""
        return self._call("debugfs", "-R", request, self._root).stdout

    def _call(self, tool: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [find_tool(tool), *arguments],
            cwd=self._path.parent,
            env=os.environ | {"MTOOLS_SKIP_CHECK": "1", "LC_ALL": "C.UTF-8"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="surrogateescape",
        )
