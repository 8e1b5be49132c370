"""The units, and what `run` tells systemd."""

import json
import shutil
import socket
import subprocess
from contextlib import closing

import pytest

from deploy.box.host import UNITS
from tests.support.needs import ROOT, program
from tests.support.process import PATIENCE, free_port


def analyze(*arguments):
    return subprocess.run([program("systemd-analyze"), *arguments], capture_output=True, text=True)


def test_systemd_accepts_the_units(tmp_path):
    units = [*UNITS.iterdir(), *ROOT.glob("deploy/first_boot/*.service")]
    for unit in units:  # it wants each program to exist
        text = unit.read_text()
        for link, name in (("current", "actionedge"), ("good", "actionedge-box")):
            text = text.replace(f"/opt/actionedge/{link}/release/bin/{name} ", "/bin/true ")
        (tmp_path / unit.name).write_text(text.replace("/usr/bin/python3", shutil.which("true")))
    done = analyze("verify", *(tmp_path / unit.name.replace("@", "@gate") for unit in units))
    assert (done.returncode, done.stderr) == (0, "")


def test_the_sandbox_is_tight_but_leaves_devices_open():
    unit = UNITS / "actionedge@.service"
    done = analyze("security", "--offline=true", "--threshold=30", "--json=short", unit)
    assert done.returncode == 0, done.stderr
    closed = {row["json_field"] for row in json.loads(done.stdout.splitlines()[0]) if row["set"]}
    assert not closed & {"PrivateDevices", "ProtectClock", "PrivateTmp", "DeviceAllow"}


@pytest.mark.parametrize("abstract", [False, True])
def test_the_watchdog_is_fed_with_no_camera_and_no_broker(start, tmp_path, abstract):
    name = f"@actionedge-test-{free_port()}" if abstract else str(tmp_path / "notify")
    with closing(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)) as systemd:
        systemd.bind(name.replace("@", "\0"))
        systemd.settimeout(PATIENCE)
        nowhere = f"127.0.0.1:{free_port()}"
        environment = {"NOTIFY_SOCKET": name, "WATCHDOG_USEC": 100_000}
        run = start("run", f"rtsp://{nowhere}/a", "--broker", f"mqtt://{nowhere}", env=environment)
        for _ in range(3):
            assert systemd.recv(200) == b"READY=1\nWATCHDOG=1\nSTATUS=camera down"
        run.popen.terminate()
        while systemd.recv(200) != b"STOPPING=1":
            pass
        assert run.wait() == 0
