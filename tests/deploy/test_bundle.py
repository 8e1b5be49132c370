"""Bundles for Arm: that they resolve, and that one runs on an emulated Raspberry Pi 4's CPU."""

import json
import shutil
import sys
from functools import cache

import pytest

from deploy.bundle import build_bundle
from deploy.targets import TARGETS
from edge.capture.sources import DEMO_CLIP
from tests.deploy.raspios import call
from tests.support.needs import program
from tests.support.truth import assert_whole

CPUINFO = """processor\t: 0
Features\t: fp asimd evtstrm crc32 cpuid
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x0
CPU part\t: 0xd08
CPU revision\t: 3

"""


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    return cache(lambda name: build_bundle(TARGETS[name], tmp_path_factory.mktemp("dist")))


@pytest.mark.parametrize("name", TARGETS)
def test_the_pins_are_all_that_is_needed_and_fit_in_100_mb(name, bundle):
    target = TARGETS[name]
    assert target.resolve("--constraints", target.pins) == target.pins.read_text(), "`make pins`"
    assert bundle(name).stat().st_size <= 100e6


def share_also_seen(frames, other_frames):
    """Of the people in the first, those whose centre is in someone's box in the other."""
    seen = [
        any(
            x <= left + width / 2 <= x + w and y <= top + height / 2 <= y + h
            for x, y, w, h in other
        )
        for boxes, other in zip(frames, other_frames, strict=True)
        for left, top, width, height in boxes
    ]
    return sum(seen) / len(seen)


def test_arm_sees_the_people_that_this_computer_sees(bundle, tmp_path):
    root, packages = tmp_path / "root", tmp_path / "packages"
    qemu = program("qemu-aarch64-static")
    debian = "--variant=extract", "--arch=arm64", "--include=python3,libstdc++6", "bookworm"
    call("mmdebstrap", *debian, root)
    (root / "proc").mkdir(exist_ok=True)
    (root / "proc/cpuinfo").write_text(CPUINFO)
    call("tar", "-xf", bundle("bookworm"), "-C", tmp_path)
    for wheel in tmp_path.glob("actionedge-*/wheels/*.whl"):
        shutil.unpack_archive(wheel, packages, "zip")
    shutil.copytree(packages / "edge", tmp_path / "edge")

    def boxes(folder, *python):
        events = call(*python, "-m", "edge", "run", DEMO_CLIP, "--frames", "frames", cwd=folder)
        assert_whole([json.loads(line) for line in events.splitlines()])
        frames = map(json.loads, (folder / "frames").read_text().splitlines())
        return [[person["box"] for person in frame["people"]] for frame in frames]

    arm = boxes(packages, qemu, "-L", root, "-cpu", "cortex-a72", root / "usr/bin/python3.11")
    here = boxes(tmp_path, sys.executable)
    # Not all: the decoder and OpenCV round pixels differently there, which can tip a close call.
    assert min(share_also_seen(arm, here), share_also_seen(here, arm)) >= 0.7
