"""Bundles for Arm: that they resolve, and that one runs on an emulated Raspberry Pi 4's CPU."""

import json
import os
import sys
from functools import cache, partial

import pytest

from deploy.bundle import build_bundle
from deploy.targets import TARGETS
from tests.deploy.raspios import WITH_ARM, call
from tests.support.needs import missing, program
from tests.support.truth import assert_whole

CPUINFO = """processor\t: 0
Features\t: fp asimd evtstrm crc32 cpuid
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x0
CPU part\t: 0xd08
CPU revision\t: 3

"""
ENTER = """set -e
mkdir -p root/proc root/dev root/run root/tmp
mount -t proc proc root/proc
mount --bind cpuinfo root/proc/cpuinfo
mount --rbind /dev root/dev
exec chroot root "$@"
"""
# All that `install` does before it needs systemd.
INSTALL = """import pathlib, runpy
print(runpy.run_path("/b/install")["install"](pathlib.Path("/b")))"""
LEVELS = "posture", "locomotion", "gesture"


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    return cache(lambda name: build_bundle(TARGETS[name], tmp_path_factory.mktemp("dist")))


@pytest.mark.parametrize("name", TARGETS)
def test_the_pins_are_all_that_is_needed_and_fit_in_100_mb(name, bundle):
    target = TARGETS[name]
    assert target.resolve("--constraints", target.pins) == target.pins.read_text(), "`make pins`"
    assert bundle(name).stat().st_size <= 100e6


@pytest.fixture
def on_arm(tmp_path):
    """Runs a command in `root`: an arm64 Debian with Python alone, and no network."""
    if os.geteuid():
        missing("root")
    program("qemu-aarch64-static")
    debian = "--variant=extract", "--arch=arm64", "--include=python3,libstdc++6", "bookworm"
    call("mmdebstrap", *debian, tmp_path / "root")
    (tmp_path / "cpuinfo").write_text(CPUINFO)
    alone = "unshare", "--mount", "--net", WITH_ARM, "sh", "-c", ENTER, "sh"
    return lambda *command: call(*alone, *command, cwd=tmp_path)


def overlap(person, other):
    (left, top, width, height), (x, y, w, h) = person["box"], other["box"]
    across, down = min(left + width, x + w) - max(left, x), min(top + height, y + h) - max(top, y)
    shared = max(across, 0) * max(down, 0)
    return shared / (width * height + w * h - shared)


def agreement(frames, other_frames):
    """The share of the first's boxes that the other has too, and of those, the share of labels."""
    pairs = [
        (person, max(other["people"], key=partial(overlap, person), default=None))
        for frame, other in zip(frames, other_frames, strict=True)
        for person in frame["people"]
    ]
    found = [(one, other) for one, other in pairs if other and overlap(one, other) >= 0.5]
    labels = [one[level] == other[level] for one, other in found for level in LEVELS]
    return len(found) / len(pairs), sum(labels) / len(labels)


def parsed(text):
    return [json.loads(line) for line in text.splitlines()]


def test_arm_installs_offline_and_agrees_with_this_computer(bundle, on_arm, tmp_path):
    root = tmp_path / "root"
    call("tar", "-xf", bundle("bookworm"), "-C", root, "--one-top-level=b", "--strip-components=1")
    release = on_arm("python3", "-I", "-c", INSTALL).splitlines()[-1]
    [clip] = root.glob("opt/**/edge/demo.mp4")
    for events in (
        on_arm(f"{release}/bin/actionedge", "run", clip.relative_to(root), "--frames", "arm"),
        call(sys.executable, "-m", "edge", "run", clip, "--frames", root / "here"),
    ):
        assert_whole(parsed(events))
        print(len(parsed(events)), "events")
    arm, here = (parsed((root / name).read_text()) for name in ("arm", "here"))
    shares = *agreement(arm, here), *agreement(here, arm)
    print("boxes and labels that agree, each way:", shares)
    # Not all: the decoder, resizing and the nets round differently there, which tips close calls.
    assert min(shares) >= 0.9
