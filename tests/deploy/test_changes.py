"""Upgrades and rollbacks, killed at each step."""

import itertools
import os
import shutil
import signal
import sys

import pytest

from deploy.box.card import apply_from_card
from deploy.box.changes import BUNDLED
from deploy.box.machine import HOME
from edge.config import load_settings
from edge.errors import BadInput, Failure

OLD = 'camera = "gate"\n[box]\nhostname = "old"\nethernet.address = "192.0.2.1/24"'
NEW = 'camera = "yard"\n[box]\nhostname = "new"\ntime_server = "192.0.2.9"'
CHANGING = ("os.rename", "os.symlink", "os.remove", "os.mkdir", "os.rmdir", "os.chmod")


def system(box):
    """All that decides what runs, now and after a reboot."""
    machine = box.machine
    files = (p for p in machine.root.glob("etc/**/[!.]*") if p.is_file())
    current = machine.root / HOME / "current"
    assert (current / "release/complete").exists()
    for camera in machine.enabled:
        assert load_settings(current / f"cameras/{camera}.toml").camera == camera
    contents = {str(p.relative_to(machine.root)): p.read_text() for p in files}
    return machine.running, machine.enabled, contents


@pytest.fixture
def installed(box, settings):
    box.apply(box.machine.release("first"), settings(OLD), None)
    return box


def test_an_upgrade_keeps_settings_files_models_and_spool(box, settings, tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/manifest.json").write_text("ours")
    (tmp_path / "pw").write_text("s3cret\r\n")
    config = settings('camera = "gate"\ncapture = {username = "u", password_file = "pw"}')
    box.apply(box.machine.release("first"), config, tmp_path / "models")
    for given in (config, tmp_path / "pw", tmp_path / "models/manifest.json"):
        given.unlink()

    box.apply(second := box.machine.release("second"), None, None)
    kept = load_settings(box.good.cameras["gate"])
    assert box.machine.running == {"gate": "second"}
    assert kept.capture.password.get_secret_value() == "s3cret"
    assert (kept.models / "manifest.json").read_text() == "ours"
    assert box.machine.read("var/lib/actionedge/gate.sqlite") == "spooled"
    assert list(second.parent.iterdir()) == [second]

    box.apply(second, None, BUNDLED)
    assert load_settings(box.good.cameras["gate"]).models is None


def test_a_second_run_changes_nothing_and_leaves_the_network_up(installed):
    before = system(installed)
    (installed.machine.root / "commands").unlink()
    installed.apply(installed.good.release, None, None)
    assert system(installed) == before
    assert "nmcli" not in installed.machine.read("commands")


@pytest.mark.parametrize("fault", ["slow", "alone"])
def test_slowness_or_an_absent_camera_and_broker_is_only_reported(installed, fault, caplog):
    caplog.set_level("INFO")
    installed.apply(installed.machine.release(fault), None, None)
    assert installed.machine.running == {"gate": fault}
    assert "FAIL" in caplog.text


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("wrong", "on this CPU"),
        ("segfault", "signal 11"),
        ("buggy", "internal error"),
        ("unready", "never became ready"),
        ("crashing", "crashed"),
    ],
)
def test_a_broken_release_is_rolled_back_with_its_settings(installed, settings, fault, cause):
    before = system(installed)
    with pytest.raises(Failure, match=f"{cause}.*the old setup stays"):
        installed.apply(release := installed.machine.release(fault), settings(NEW), None)
    assert system(installed) == before
    assert not release.exists()


def test_a_failed_first_install_leaves_nothing_enabled(box, settings):
    with pytest.raises(BadInput, match="needs settings"):
        box.apply(box.machine.release("first"), None, None)
    with pytest.raises(Failure, match="nothing was started"):
        box.apply(box.machine.release("unready"), settings(), None)
    assert (box.machine.running, box.machine.enabled) == ({}, [])


def test_settings_outlast_an_uninstall_but_not_a_purge(installed):
    machine, before = installed.machine, system(installed)
    installed.uninstall(purge=False)
    assert (machine.running, list(machine.root.glob("etc/systemd/**/actionedge*"))) == ({}, [])
    installed.apply(machine.release("first"), None, None)
    assert system(installed) == before
    installed.uninstall(purge=True)
    left = [path.name for path in machine.root.rglob("actionedge*")]
    assert left == ["actionedge-ethernet.nmconnection"]


def killed_at(step, work):
    """Does the work in a child, which gets SIGKILL just before its nth change to a file. Each
    pretend program makes one. Returns whether it got that far."""
    if not (child := os.fork()):
        steps = itertools.count()

        def audit(event, arguments):
            writing = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
            if (writing or event in CHANGING) and next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(audit)
        try:
            work()
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


def each_kill(box, work):
    """Yields after each kill, each from the same start, and then after a run with none."""
    root = box.machine.root
    saved = shutil.copytree(root, root.with_name("saved"), symlinks=True)
    for step in itertools.count():
        killed = killed_at(step, work)
        yield
        if not killed:
            assert step > 40
            return
        shutil.rmtree(root)
        shutil.copytree(saved, root, symlinks=True)


forks = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@forks
@pytest.mark.parametrize("name", ["second", "unready"])
def test_a_kill_at_any_step_of_an_upgrade_leaves_the_old_or_the_new(installed, settings, name):
    machine, config = installed.machine, settings(NEW)
    old, release, outcomes = system(installed), machine.release(name), []
    for _ in each_kill(installed, lambda: installed.apply(release, config, None)):
        if (machine.root / HOME / "trial").exists():
            assert "start --no-block actionedge-setup" in machine.read("commands")
        apply_from_card(installed, installed.good.release)  # as that unit then does
        outcomes.append(system(installed))
    last = outcomes[-1]
    assert last[0] == ({"yard": "second"} if name == "second" else {"gate": "first"})
    assert all(outcome in (old, last) for outcome in outcomes)


@forks
def test_a_first_boot_that_is_killed_at_any_step_ends_well_at_the_next(box, settings, tmp_path):
    card = box.machine.root / "boot/firmware"
    (card / "pw").write_text("s3cret")
    settings(f'capture = {{username = "u", password_file = "pw"}}\n{OLD}', card)
    release, outcomes = box.machine.release("first"), []
    for _ in each_kill(box, lambda: apply_from_card(box, release)):
        apply_from_card(box, release)
        assert {path.name for path in card.iterdir()} == {"actionedge-report.txt", "config.txt"}
        outcomes.append(system(box))
    assert outcomes[-1][0] == {"gate": "first"}
    assert all(outcome == outcomes[-1] for outcome in outcomes)
