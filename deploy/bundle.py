"""One archive that installs on a box with no network, no compiler and no apt."""

import hashlib
import json
import logging
import os
import shutil
import tarfile
import tempfile
import zipfile
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from deploy.targets import ROOT, Target, module

log = logging.getLogger(__name__)

_CLUTTER = shutil.ignore_patterns("__pycache__", "float")


def build_bundle(target: Target, dist: Path) -> Path:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "bundle")
        fill(folder, target)
        name = f"actionedge-{version('actionedge')}-{target.name}"
        dist.mkdir(parents=True, exist_ok=True)
        draft = dist / f"{name}.part"
        with tarfile.open(draft, "w") as archive:  # wheels are compressed already
            archive.add(folder, name, filter=_as_root)
        return draft.replace(dist / f"{name}.tar")


def fill(folder: Path, target: Target) -> None:
    log.info("Gathering the wheels for %s", target.name)
    wheels = folder / "wheels"
    module(
        *("pip", "download", "--quiet", "--no-deps", "--only-binary", ":all:", "--dest", wheels),
        *("--requirement", target.pins, "--python-version", target.python),
        *(f"--platform={platform}" for platform in target.platforms),
    )
    _build_wheel(wheels)
    shutil.copytree(ROOT / "deploy/box", folder / "deploy/box", ignore=_CLUTTER)
    for name in ("__init__.py", "install.py"):
        shutil.copy(ROOT / "deploy" / name, folder / "deploy")
    shutil.copyfile(ROOT / "deploy/install.py", folder / "install")
    (folder / "install").chmod(0o755)
    paths = sorted(wheels.iterdir())
    about = {
        "version": version("actionedge"),
        "target": asdict(target),
        "wheels": [f"wheels/{path.name}" for path in paths],
        "unpacked_bytes": sum(map(_unpacked_size, paths)),
    }
    (folder / "bundle.json").write_text(json.dumps(about, indent=1) + "\n")
    write_checksums(folder)


def write_checksums(folder: Path) -> None:
    listing = folder / "SHA256SUMS"
    files = [path for path in sorted(folder.rglob("*")) if path.is_file() and path != listing]
    listing.write_text("".join(f"{sha256(f)}  {f.relative_to(folder)}\n" for f in files))


def sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(2**20):
            digest.update(block)
    return digest.hexdigest()


def _build_wheel(wheels: Path) -> None:
    """From a copy, where no earlier build has left files. The same source gives the same bytes."""
    os.environ.setdefault("SOURCE_DATE_EPOCH", "1700000000")
    with tempfile.TemporaryDirectory() as source:
        for name in ("edge", "models"):
            shutil.copytree(ROOT / name, Path(source, name), ignore=_CLUTTER)
        for name in ("pyproject.toml", "README.md", "LICENSE"):
            shutil.copy(ROOT / name, source)
        module("uv", "build", "--quiet", "--wheel", "--out-dir", Path(source, "dist"), source)
        shutil.copy(next(Path(source).glob("dist/*.whl")), wheels)


def _unpacked_size(wheel: Path) -> int:
    with zipfile.ZipFile(wheel) as archive:
        return sum(entry.file_size for entry in archive.infolist())


def _as_root(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    """Whoever built it, with whatever umask."""
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "root", "root"
    entry.mode = 0o755 if entry.mode & 0o100 else 0o644
    return entry
