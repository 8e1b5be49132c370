#!/usr/bin/python3 -I
"""Installs this bundle, or upgrades to it: sudo ./install [--config site.toml] [--models DIR]

It unpacks the release beside any that runs, with nothing but the standard library, and hands over
to that release's `actionedge-box apply`.
"""

import fcntl
import hashlib
import json
import os
import platform
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from typing import Any

RELEASES = Path("/opt/actionedge/releases")
LOCK = Path("/run/actionedge.lock")
SPARE_BYTES = 100 * 2**20


class Unfit(Exception):
    """This bundle cannot go on this box."""


def check_files(bundle: Path) -> str:
    """Returns a fingerprint of the whole bundle."""
    listing = (bundle / "SHA256SUMS").read_bytes()
    for line in listing.decode().splitlines():
        checksum, name = line.split("  ", 1)
        if hashlib.sha256((bundle / name).read_bytes()).hexdigest() != checksum:
            raise Unfit(f"{name} is damaged: copy the bundle again")
    return hashlib.sha256(listing).hexdigest()[:8]


def check_board(needs: dict[str, Any]) -> None:
    # Not the kernel's word, since a 32-bit Raspberry Pi OS runs on a 64-bit kernel.
    machine = sysconfig.get_config_var("MULTIARCH").partition("-")[0]
    python = ".".join(platform.python_version_tuple()[:2])
    glibc = platform.libc_ver()[1] or "0.0"
    this = f"this bundle is for {needs['name']}"
    if machine != needs["machine"]:
        raise Unfit(f"{this} on 64-bit {needs['machine']}, and this system is {machine}")
    if python != needs["python"]:
        raise Unfit(f"{this}, with Python {needs['python']}, and this system has {python}")
    if int(glibc.split(".")[1]) < needs["glibc"]:
        raise Unfit(f"{this}, with glibc 2.{needs['glibc']}, and this system has {glibc}")


def check_space(needed: int) -> None:
    folder = next(parent for parent in (RELEASES, *RELEASES.parents) if parent.exists())
    if (free := shutil.disk_usage(folder).free) < needed:
        raise Unfit(f"{folder} has {free >> 20} MiB free, and this release needs {needed >> 20}")


def unpack(bundle: Path, release: Path, wheels: list[str]) -> None:
    """A release is whole once it has its `complete` file."""
    shutil.rmtree(release, ignore_errors=True)
    venv.create(release, symlinks=True)  # without pip, for which Debian needs python3-venv
    python = release / "bin/python"
    [pip] = [bundle / name / "pip" for name in wheels if name.startswith("wheels/pip-")]
    offline = ["--no-index", "--no-deps", "--no-compile", "--no-cache-dir"]
    packages = [bundle / name for name in wheels if bundle / name != pip.parent]
    _run(python, "-I", pip, "--isolated", "install", *offline, *packages)
    [site_packages] = release.glob("lib/*/site-packages")
    shutil.copytree(bundle / "deploy", site_packages / "deploy")
    # The service may not write byte code, so load what it uses now.
    _run(python, "-I", "-c", "import edge.commands.check, edge.outputs.mqtt.output")
    command = release / "bin/actionedge-box"
    command.write_text(f'#!/bin/sh\nexec {shlex.quote(str(python))} -I -m deploy.box "$@"\n')
    command.chmod(0o755)
    os.sync()
    (release / "complete").touch()


def _run(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        last_words = done.stderr.strip().rpartition("\n")[2] or f"exit code {done.returncode}"
        raise Unfit(f"the release does not work on this box: {last_words}")


def install(bundle: Path) -> Path:
    fingerprint = check_files(bundle)
    about = json.loads((bundle / "bundle.json").read_text())
    check_board(about["target"])
    release = RELEASES / f"{about['version']}-{fingerprint}"
    with os.fdopen(os.open(LOCK, os.O_CREAT, 0o600)) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (release / "complete").exists():
            check_space(about["unpacked_bytes"] + SPARE_BYTES)
            print(f"Unpacking {release.name}", flush=True)
            unpack(bundle, release, about["wheels"])
    return release


def main() -> None:
    if {"-h", "--help"} & set(sys.argv):
        print(__doc__)
        return
    os.umask(0o022)
    try:
        if os.geteuid():
            raise Unfit("run this as root, with sudo")
        command = install(Path(__file__).absolute().parent) / "bin/actionedge-box"
    except (Unfit, OSError) as error:
        sys.exit(f"actionedge: {error}")
    except KeyboardInterrupt:
        sys.exit("actionedge: stopped, with nothing changed")
    os.execv(command, [str(command), "apply", *sys.argv[1:]])


if __name__ == "__main__":
    main()
