"""`make image`, on a base with Raspberry Pi OS's layout and next to nothing in it."""

import json
import lzma
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from deploy import bundle
from deploy.disk import Disk
from deploy.image import build_image
from edge.errors import BadInput, Failure
from edge.inference.manifest import BUNDLED
from tests.deploy.raspios import CMDLINE, START_MIB, call, customise_as_imager, write_image
from tests.support.needs import ROOT


@pytest.fixture
def base(tmp_path):
    def base(codename="trixie", arch="aarch64-linux-gnu", boot_mib=36, **boot_files):
        (tmp_path / "root/usr/lib" / arch).mkdir(parents=True)
        (tmp_path / "root/usr/lib/os-release").write_text(f"VERSION_CODENAME={codename}\n")
        return write_image(tmp_path / "base.img", tmp_path / "root", boot_files, boot_mib)

    return base


@pytest.fixture
def no_wheels(monkeypatch):
    monkeypatch.setattr(bundle, "fill", lambda *_: None)


def test_an_image_holds_the_bundle_and_the_site(base, settings, tmp_path):
    plain = base(boot_mib=128, **{"user-data": "theirs"})
    (folder := tmp_path / "a b?@@'c").mkdir()
    packed = folder / "base.img.xz"
    packed.write_bytes(original := lzma.compress(plain.read_bytes(), preset=0))
    (folder / "pw").write_text("s3cret")
    config = settings('capture = {username = "u", password_file = "pw"}', folder)
    out = folder / "out.img"
    given = f"BASE={packed}", f"CONFIG={config}", f"MODELS={BUNDLED}", f"OUT={out}"
    call("make", "--assume-old=.venv/has-deploy", "image", *given, cwd=ROOT)

    assert packed.read_bytes() == original
    assert out.stat().st_mode & 0o777 == 0o600
    shutil.move(out, out := tmp_path / "out.img")
    (card := tmp_path / "card").mkdir()
    call("mcopy", "-s", "-i", f"{out}@@{START_MIB}M", "::*", card)
    call("sha256sum", "--check", "SHA256SUMS", cwd=card / "actionedge")
    assert list(card.glob("actionedge/wheels/numpy-*cp313*aarch64*"))
    assert (card / "site-models/manifest.json").is_file()
    assert [(card / name).read_text() for name in ("pw", "user-data")] == ["s3cret", "theirs"]
    assert (card / "config.txt").read_text().endswith("[all]\ndtparam=watchdog=on\n")
    root = (START_MIB + 128) * 2**20
    assert out.read_bytes()[root:] == plain.read_bytes()[root:]
    [entry] = json.loads((folder / "out.rpi-imager-manifest").read_text())["os_list"]
    assert (entry["init_format"], entry["extract_sha256"]) == ("cloudinit-rpi", bundle.sha256(out))


@pytest.mark.usefixtures("no_wheels")
def test_systemd_runs_the_hook_and_then_imagers_script(base, settings, tmp_path):
    out = build_image(base("bookworm"), settings(), None, tmp_path / "out.img")
    customise_as_imager(out, "systemd", "true")
    cmdline = Disk(out).read_boot("cmdline.txt")
    assert cmdline.startswith(f"{CMDLINE} cgroup_enable=memory ")
    call("systemd-analyze", "--version")
    generator = "/lib/systemd/system-generators/systemd-run-generator"
    subprocess.run([generator, *[tmp_path] * 3], env={"SYSTEMD_PROC_CMDLINE": cmdline}, check=True)
    unit = (tmp_path / "kernel-command-line.service").read_text().encode().decode("unicode_escape")
    assert [line for line in unit.splitlines() if "Exec" in line or "Action" in line] == [
        "SuccessAction=reboot",
        "ExecStart=/boot/firmware/actionedge/hook.sh",
        "ExecStart=/boot/firmware/firstrun.sh",
    ]


@pytest.mark.usefixtures("no_wheels")
@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ({"codename": "bullseye"}, "", "BASE is bullseye"),
        ({"arch": "arm-linux-gnueabihf"}, "", "32-bit"),
        ({"cmdline.txt": "systemd.run=/boot/firstrun.sh"}, "", "customised already"),
        ({"site.toml": ""}, "", "of its own"),
        ({}, "levels = ['nonsense']", "no level"),
        ({}, "rules.a.gesture = 'nonsense'", "nonsense"),
        ({}, "box.hostname = '-'", "box.hostname"),
    ],
)
def test_a_wrong_base_or_setting_leaves_no_image(base, settings, tmp_path, kind, text, message):
    with pytest.raises(BadInput, match=message):
        build_image(base(**kind), settings(text), None, tmp_path / "dist/out.img")
    assert not list(tmp_path.glob("dist/*"))


def test_a_damaged_base_is_named(base, settings, tmp_path):
    start = base().read_bytes()[: 2**20]
    for content, message in [
        (b"<html>", "not Raspberry Pi OS"),
        (start, "cut short"),
        (lzma.compress(start)[:-20], "damaged"),
    ]:
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(BadInput, match=message):
            build_image(tmp_path / "bad", settings(), None, tmp_path / "out.img")


def test_a_full_boot_partition_is_named(base, settings, tmp_path, monkeypatch):
    def too_much(folder, _):
        folder.mkdir()
        (folder / "big").write_bytes(bytes(40 * 2**20))

    monkeypatch.setattr(bundle, "fill", too_much)
    with pytest.raises(Failure, match="cannot fill the boot partition"):
        build_image(base(), settings(), None, tmp_path / "out.img")


def test_only_a_plain_new_file_is_written(settings, tmp_path):
    (base := tmp_path / "base.img").write_text("untouched")
    (tmp_path / "alias.img").symlink_to(base)
    os.mkfifo(tmp_path / "special.img")
    for name in ("base.img", "alias.img", "special.img", "sda"):
        with pytest.raises(BadInput, match="OUT"):
            build_image(base, settings(), None, Path(tmp_path, name))
    assert base.read_text() == "untouched"
