"""The real installer, as root and with no network, in a throw-away overlay of this computer."""

import dataclasses
import json
import os
import platform
import shutil
import subprocess
from pathlib import Path

import pytest

from deploy import install
from deploy.bundle import fill, write_checksums
from deploy.targets import TARGETS
from edge.inference.manifest import BUNDLED, Manifest
from tests.support.needs import missing, program

ENTER = """set -e
ip link set lo up
mount -t overlay overlay -o lowerdir=/,upperdir=upper,workdir=work root
mount -t proc proc root/proc
mount -t tmpfs run root/run
mount --rbind /dev root/dev
mount --bind given root/mnt
exec chroot root env -i PATH=/mnt/bin:/usr/local/bin:/usr/local/sbin:/usr/sbin:/usr/bin \
    sh -c "cd /mnt; $0"
"""
SITE = """camera = "gate"
source = "rtsp://127.0.0.1:9/sub"
budget = 0.000001
[mqtt]
url = "mqtt://127.0.0.1:9"
username = "gate"
password = "hunter22"
"""


@pytest.fixture
def shell(tmp_path):
    """Runs a line there, beside a bundle for this computer. Changes last until the test ends."""
    if os.geteuid() or not Path("/usr/bin/python3.11").exists():
        missing("root on Debian 12")
    program("systemd-sysusers")
    program("ip")
    for name in ("upper", "work", "root", "given/bin"):
        (tmp_path / name).mkdir(parents=True)
    given = tmp_path / "given"
    fill(given / "bundle", dataclasses.replace(TARGETS["bookworm"], machine=platform.machine()))
    (given / "site.toml").write_text(SITE)
    shutil.copy(Path(__file__).with_name("systemctl.py"), given / "bin/systemctl")
    for name in ("hostnamectl", "timedatectl"):
        (given / "bin" / name).symlink_to("/bin/true")

    def shell(line, code=0):
        alone = program("unshare"), "--mount", "--net", "--uts", "--pid", "--fork"
        command = *alone, "sh", "-c", ENTER, line
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == code, done.stdout + done.stderr
        assert "hunter22" not in done.stdout + done.stderr
        return done.stdout + done.stderr

    shell("rm -rf /usr/lib/python3.11/ensurepip")  # as without python3-venv
    return shell


def test_install_refuse_wrong_models_and_uninstall(shell, tmp_path):
    said = shell("bundle/install --config site.toml")
    for report in ("over the budget", "FAIL  camera", "FAIL  broker", "runs gate"):
        assert report in said
    assert not list(tmp_path.glob("upper/usr/**/*-packages/*"))
    secrets = "grep -rls hunter22 /opt/actionedge/setups /etc/systemd"
    assert shell(f"runuser -u actionedge -- {secrets}", 2).endswith("/cameras/gate.toml\n")
    assert shell(f"runuser -u nobody -- {secrets}", 2) == ""

    good = shell("readlink /opt/actionedge/good")
    manifest = Manifest.load(wrong := shutil.copytree(BUNDLED, tmp_path / "given/wrong"))
    manifest.verifier.known_output[0] += 100
    manifest.save(wrong)
    said = shell("bundle/install --models wrong", 1)
    assert "Unpacking" not in said and "on this CPU" in said.splitlines()[-1]
    assert shell("readlink /opt/actionedge/current") == good

    shell("actionedge --version && actionedge-box uninstall --purge && ! id actionedge")
    assert not list(tmp_path.glob("upper/**/actionedge*"))


@pytest.fixture
def small_bundle(tmp_path, monkeypatch):
    monkeypatch.setattr(install, "RELEASES", tmp_path / "releases")
    monkeypatch.setattr(install, "LOCK", tmp_path / "lock")

    def small_bundle(size=0, **target):
        here = {"name": "x", "python": platform.python_version().rpartition(".")[0], "glibc": 17}
        target = here | {"machine": platform.machine()} | target
        wheels = ["wheels/pip-0.whl"]
        about = {"version": "1", "target": target, "unpacked_bytes": size, "wheels": wheels}
        (tmp_path / "bundle").mkdir()
        (tmp_path / "bundle/bundle.json").write_text(json.dumps(about))
        write_checksums(tmp_path / "bundle")
        return tmp_path / "bundle"

    return small_bundle


@pytest.mark.parametrize(
    ("needs", "message"),
    [
        ({"machine": "riscv64"}, "64-bit riscv64"),
        ({"python": "3.4"}, "Python 3.4"),
        ({"glibc": 99}, "glibc 2.99"),
        ({"size": 2**60}, "MiB free"),
    ],
)
def test_an_unfit_box_is_left_untouched(small_bundle, needs, message):
    with pytest.raises(install.Unfit, match=message):
        install.install(small_bundle(**needs))
    assert not install.RELEASES.exists()


def test_a_damaged_file_is_named(small_bundle):
    ((bundle := small_bundle()) / "bundle.json").write_text("{")
    with pytest.raises(install.Unfit, match=r"bundle\.json is damaged"):
        install.install(bundle)


def test_half_a_release_is_never_taken_for_a_whole_one(small_bundle):
    bundle = small_bundle()  # with no pip in it, unpacking ends half way
    for _ in range(2):
        with pytest.raises(install.Unfit, match="does not work"):
            install.install(bundle)
        [release] = install.RELEASES.iterdir()
        assert not (release / "left over").exists()
        (release / "left over").touch()
