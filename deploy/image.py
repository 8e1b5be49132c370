"""Raspberry Pi OS with the bundle and a site's settings on its boot partition."""

import datetime
import json
import logging
import lzma
import os
import re
import shutil
import tempfile
from pathlib import Path

from deploy import bundle
from deploy.box.card import BUNDLE
from deploy.disk import Disk, find_tool
from deploy.parcel import check_labels, pack_models, pack_settings
from deploy.targets import ROOT, TARGETS, Target
from edge.errors import BadInput

log = logging.getLogger(__name__)

# Imager overwrites user-data and firstrun.sh, but only appends to cmdline.txt, so the hook is
# there. With Imager's script present, Raspberry Pi OS rewrites each "/boot/" on that line, hence
# the escaped slash. hook.sh takes these five words out again.
HOOK = (
    rf"systemd.run=/boot\x2ffirmware/{BUNDLE}/hook.sh systemd.run_success_action=none"
    " systemd.run_failure_action=none systemd.wants=kernel-command-line.service"
    " systemd.unit=multi-user.target"
)
_MEMORY_CAP = "cgroup_enable=memory"  # off by default on a Raspberry Pi
_BLOCK = 2**20


def build_image(base: Path, config: Path, models: Path | None, out: Path) -> Path:
    _check_paths(base, out)
    for tool in ("mcopy", "debugfs"):
        find_tool(tool)
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as scratch:
        card, draft = Path(scratch, "card"), Path(scratch, "draft.img")
        card.mkdir()
        site = pack_settings(card, config)
        if models:
            pack_models(card, models)
        check_labels(site, models)

        log.info("Copying %s", base)
        _copy(base, draft)
        disk = Disk(draft)
        target = _target_of(disk)
        _add_first_boot(card, disk, target)
        disk.copy_to_boot(card)
        cloud_init = disk.read_boot("user-data") is not None
        draft.replace(out)
    _write_manifest(out, target, "cloudinit-rpi" if cloud_init else "systemd")
    return out


def _check_paths(base: Path, out: Path) -> None:
    if not base.is_file():
        raise BadInput(f"BASE must be an image file, and {base} is not")
    if out.suffix != ".img" or out.resolve().is_relative_to("/dev"):
        raise BadInput("OUT must be a file named *.img: write it to a card with Imager or dd")
    if out.exists() and (not out.is_file() or out.samefile(base)):
        raise BadInput(f"{out} is BASE or is not a plain file: name another OUT")


def _copy(base: Path, draft: Path) -> None:
    """Sparse, and private, since it will hold passwords."""
    with base.open("rb") as file:
        packed = file.read(6) == b"\xfd7zXZ\0"
    draft.touch(0o600)
    try:
        with lzma.open(base) if packed else base.open("rb") as source, draft.open("wb") as sink:
            while block := source.read(_BLOCK):
                if block == bytes(len(block)):
                    sink.seek(len(block), os.SEEK_CUR)
                else:
                    sink.write(block)
            sink.truncate()
    except (lzma.LZMAError, EOFError):
        raise BadInput(f"{base} is damaged or cut short: download it again") from None


def _target_of(disk: Disk) -> Target:
    release = re.search(r"VERSION_CODENAME=(\w+)", disk.ask_root("cat /usr/lib/os-release"))
    if not release or release[1] not in TARGETS:
        found = release[1] if release else "an unknown system"
        raise BadInput(f"BASE is {found}: use Raspberry Pi OS Bookworm or Trixie")
    if not disk.ask_root("stat /usr/lib/aarch64-linux-gnu"):
        raise BadInput("BASE is a 32-bit system: use the 64-bit Raspberry Pi OS")
    return TARGETS[release[1]]


def _add_first_boot(card: Path, disk: Disk, target: Target) -> None:
    cmdline, firmware = disk.read_boot("cmdline.txt"), disk.read_boot("config.txt")
    if cmdline is None or firmware is None:
        raise BadInput("BASE is not Raspberry Pi OS: it has no cmdline.txt or no config.txt")
    if "systemd.run=" in cmdline:
        raise BadInput("BASE is customised already: start from the image as it was downloaded")
    for path in card.iterdir():
        if path.is_file() and disk.read_boot(path.name) is not None:
            raise BadInput(f"the boot partition has a {path.name} of its own: rename yours")
    (card / "cmdline.txt").write_text(f"{cmdline.strip()} {_MEMORY_CAP} {HOOK}\n")
    (card / "config.txt").write_text(f"{firmware}\n[all]\ndtparam=watchdog=on\n")
    bundle.fill(card / BUNDLE, target)
    shutil.copytree(ROOT / "deploy/first_boot", card / BUNDLE, dirs_exist_ok=True)


def _write_manifest(image: Path, target: Target, init_format: str) -> None:
    """Imager 2 offers its customisation only for an image that such a file describes."""
    size, boards = image.stat().st_size, ["pi4-64bit", "pi5-64bit"]
    entry = {
        "name": image.stem,
        "description": f"Raspberry Pi OS {target.name.title()} with actionedge",
        "icon": "",
        "url": image.resolve().as_uri(),
        "extract_size": size,
        "extract_sha256": bundle.sha256(image),
        "image_download_size": size,
        "release_date": datetime.date.today().isoformat(),
        "devices": boards,
        "init_format": init_format,
    }
    device = {"name": "Raspberry Pi 4 or 5", "description": "", "tags": boards}
    manifest = {"imager": {"devices": [device]}, "os_list": [entry]}
    image.with_suffix(".rpi-imager-manifest").write_text(json.dumps(manifest, indent=1) + "\n")
