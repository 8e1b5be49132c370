"""`make boot-test`: one box's life, in order, on emulated Arm with real systemd. It needs root.

SUITE=bookworm or trixie picks the system. Imager customises Bookworm with firstrun.sh and Trixie
with cloud-init, or with FIRSTRUN=1 as it does the first Trixie image.
"""

import json
import os
import tarfile
from contextlib import closing

import pytest

from deploy.bundle import build_bundle, write_checksums
from deploy.disk import Disk
from deploy.targets import TARGETS
from edge.inference.manifest import BUNDLED
from tests.deploy.boot.guest import ADDRESS, BROKER, SERIAL, SLOW, Guest, build_base
from tests.deploy.raspios import call, customise_as_imager, put
from tests.support.broker import Broker, Reader
from tests.support.needs import ROOT
from tests.support.process import Process, eventually

SUITE = os.environ.get("SUITE", "trixie")
CLOUD_INIT = SUITE == "trixie" and not os.environ.get("FIRSTRUN")
PASSWORD = "p@ss word'\"$x"
CAMERA = f"gate-{SERIAL}"
UNIT = f"actionedge@{CAMERA}.service"
MAKE = "make", "--assume-old=.venv/has-deploy"
SETTLED = "! systemctl list-jobs | grep -q actionedge && [ ! -e /opt/actionedge/trial ]"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guest")
    call("ssh-keygen", "-t", "ed25519", "-N", "", "-f", folder / "key")
    (folder / "mqtt-password").write_text(PASSWORD)
    return folder


@pytest.fixture(scope="module")
def broker(folder):
    with closing(Broker(folder / "broker", users={"gate": PASSWORD}).start()) as broker:
        yield broker


@pytest.fixture(scope="module")
def reader(broker):
    with closing(Reader(broker, login=("gate", PASSWORD))) as reader:
        yield reader


def site(folder, more="", camera="gate-{serial}"):
    (folder / "site.toml").write_text(f"""camera = "{camera}"
        source = "http://127.0.0.1:8081/video"
        capture.timeout = 15
        {more}
        [mqtt]
        url = "mqtt://{BROKER}"
        username = "gate"
        password_file = "mqtt-password"
        [box]
        timezone = "Europe/Berlin"
        time_server = "127.0.0.1"
        ssh_keys = "{(folder / "key.pub").read_text().strip()}"
        ethernet.address = "{ADDRESS}/24"
        """)
    return folder / "site.toml"


@pytest.fixture(scope="module")
def guest(folder, broker, reader):
    base, image = build_base(SUITE, CLOUD_INIT, folder), folder / "card.img"
    given = f"BASE={base}", f"CONFIG={site(folder)}", f"OUT={image}"
    powerless = "unshare", "--map-user=1000", "--map-group=1000"
    call(*powerless, *MAKE, "image", *given, cwd=ROOT)
    [entry] = json.loads(image.with_suffix(".rpi-imager-manifest").read_text())["os_list"]
    script = "mkdir -p /etc/cloud; touch /etc/from-imager /etc/cloud/cloud-init.disabled"
    customise_as_imager(image, entry["init_format"], script)
    with closing(Guest(image, broker.port, folder / "key")) as guest:
        guest.power_on()
        if entry["init_format"] == "systemd":
            guest.wait_for_reboot()
        yield guest


@pytest.fixture(scope="module")
def bundle(folder):
    """Makes bundles with a line added to a file."""
    with tarfile.open(build_bundle(TARGETS[SUITE], folder)) as archive:
        archive.extractall(folder / "bundles", filter="data")
    [unpacked] = (folder / "bundles").iterdir()
    unit = unpacked / "deploy/box/units/actionedge@.service"
    original = unit.read_text()

    def bundle(line):
        unit.write_text(f"{original}[Service]\n{line}\n")
        write_checksums(unpacked)
        call("tar", "-cf", folder / "bundle.tar", "-C", unpacked.parent, unpacked.name)
        return folder / "bundle.tar"

    return bundle


def push(guest, **given):
    words = [f"{name.upper()}={value}" for name, value in given.items()]
    path = {"PATH": f"{guest.bin}:{os.environ['PATH']}"}
    return Process(*MAKE, "push", f"BOX={guest.login}", *words, env=path)


def new_boot(reader, camera=CAMERA):
    """Returns a wait for `health` from a process that has sent none so far."""
    known = {health["boot"] for health in reader.on("health", camera)}
    return lambda: eventually(
        lambda: {health["boot"] for health in reader.on("health", camera)} - known, SLOW
    )


def test_the_first_boot_installs_and_reports(guest, reader):
    guest.until(SETTLED)
    report = guest.run("cat /boot/firmware/actionedge-report.txt")
    print(report)
    assert report.startswith("OK") and "verdict" in report and "FAIL  camera" in report
    assert "took a message" in report and "warn  hostnamectl" not in report
    assert eventually(lambda: reader.on("health", CAMERA), SLOW)[-1]["camera_state"] == "down"
    assert guest.run("hostname") == f"actionedge-{SERIAL}"
    assert f"127.0.1.1\tactionedge-{SERIAL}" in guest.run("cat /etc/hosts")
    assert guest.run("readlink /etc/localtime").endswith("Europe/Berlin")
    assert guest.run("timedatectl show-timesync --value -p SystemNTPServers") == "127.0.0.1"
    assert guest.run("systemctl show --value -p RuntimeWatchdogUSec") == "15s"
    assert guest.run("cat /sys/class/watchdog/watchdog0/state") == "active"
    assert "max 32" in guest.run("journalctl -b -u systemd-journald | grep 'System Journal'")
    guest.until("[ -e /etc/from-imager ]")
    assert guest.attempt("python3 -c 'import ensurepip'").returncode
    card = guest.run("ls /boot/firmware").split()
    assert not {"site.toml", "mqtt-password", "actionedge"} & set(card)
    assert "systemd." not in guest.run("cat /boot/firmware/cmdline.txt")
    with guest.image.open("rb") as image:
        assert PASSWORD.encode() not in image.read(520 * 2**20)


def test_events_reach_the_broker_from_inside_the_sandbox(guest, reader):
    guest.run("systemd-run --unit camera python3 /opt/camera/camera.py")
    eventually(lambda: len(reader.on("events", CAMERA)) >= 3, SLOW)
    guest.run("systemctl stop camera")
    assert guest.run(f"systemctl show --value -p NRestarts {UNIT}") == "0"
    assert reader.on("health", CAMERA)[-1]["clock_synced"] is False  # None, if adjtimex is barred
    assert guest.run(f"cat /sys/fs/cgroup/system.slice/*/{UNIT}/memory.max") == str(2**29)
    print(guest.run(f"systemd-analyze verify {UNIT}; systemd-analyze security {UNIT} | tail -1"))
    assert PASSWORD not in guest.run("journalctl; ps axeww")


def test_the_watchdog_restarts_a_frozen_process(guest, reader):
    guest.run(f"systemctl kill --signal STOP {UNIT}")
    new_boot(reader)()
    assert "Watchdog timeout" in guest.run(f"journalctl -u {UNIT}")


def test_a_broken_upgrade_rolls_back(guest, reader, bundle):
    before = guest.run("readlink /opt/actionedge/current")
    with closing(push(guest, bundle=bundle("ExecStartPre=/bin/false"))) as pushing:
        assert pushing.wait(SLOW)
        assert "never became ready" in pushing.err and "the old setup stays" in pushing.err
    guest.until(f"systemctl is-active {UNIT}")
    assert guest.run("readlink /opt/actionedge/current") == before
    assert len(guest.run("ls /opt/actionedge/releases").split()) == 1


def test_an_upgrade_with_models_goes_in_over_ssh(guest, reader, bundle):
    before, restarted = guest.run("ls /opt/actionedge/releases"), new_boot(reader)
    with closing(push(guest, bundle=bundle("Nice=1"), models=BUNDLED)) as pushing:
        assert pushing.wait(SLOW) == 0, pushing.out + pushing.err
    restarted()
    assert guest.run("ls /opt/actionedge/releases") != before
    assert guest.run(f"systemctl show --value -p Nice {UNIT}") == "1"
    assert "models = " in guest.run("cat /opt/actionedge/current/cameras/*")
    assert "tmp." not in guest.run("ls /var/tmp")


@pytest.mark.parametrize("harm", ["kill", "power cut"])
def test_the_old_setup_returns_after_harm_in_mid_change(guest, reader, folder, harm):
    guest.until(SETTLED)
    with closing(push(guest, config=site(folder, camera="yard"))):
        guest.until("[ -L /etc/systemd/system/multi-user.target.wants/actionedge@yard.service ]")
        restarted = new_boot(reader)
        if harm == "kill":
            guest.run("pkill -KILL --full 'deploy[.]box apply --config'")
        else:
            guest.run("sync")  # the worst case: the change has reached the card
            guest.close()
            guest.power_on()
    restarted()
    guest.until(SETTLED)
    assert "yard" not in guest.run("ls /etc/systemd/system/multi-user.target.wants")


def test_a_technician_leaves_a_bad_file_and_then_a_good_one(guest, reader, folder):
    for more, camera, verdict in [("budgit = 1", CAMERA, "FAILED"), ("", "yard", "OK")]:
        guest.close()
        text = site(folder, more, camera="yard").read_text()
        put(guest.image, {"Site.toml.txt": "\ufeff" + text.replace("\n", "\r\n")})
        started = new_boot(reader, camera)
        guest.power_on()
        started()
        guest.until(SETTLED)
        assert Disk(guest.image).read_boot("actionedge-report.txt").startswith(verdict)
    assert "toml" not in guest.run("ls /boot/firmware")


def test_uninstall(guest):
    guest.run("actionedge-box uninstall --purge")
    assert guest.run("ls /opt; pgrep actionedge || true") == "camera"
