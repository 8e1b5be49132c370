"""The systemd units: one for each camera, and one that keeps the setup sound."""

import time
from collections.abc import Iterable

from deploy.box.machine import Machine, last_line, link
from edge.errors import Failure

KEEPER = "actionedge-setup.service"
STEADY_SECONDS = 10
_WANTS = "etc/systemd/system/multi-user.target.wants"


def enable_only(machine: Machine, cameras: list[str]) -> None:
    """With no cameras, nothing stays enabled."""
    wanted = dict.fromkeys(_units(cameras), "actionedge@.service")
    wanted |= {KEEPER: KEEPER} if cameras else {}
    wants = machine.root / _WANTS
    for name, file in wanted.items():
        link(wants / name, f"../{file}")
    for path in [*wants.glob("actionedge@*"), wants / KEEPER]:
        if path.name not in wanted:
            path.unlink(missing_ok=True)
    machine.run("systemctl", "daemon-reload")


def stop_cameras(machine: Machine) -> None:
    machine.run("systemctl", "stop", "actionedge@*")


def start(machine: Machine, cameras: list[str]) -> None:
    machine.run("systemctl", "start", "--no-block", *_units(cameras))


def start_and_watch(machine: Machine, cameras: list[str]) -> None:
    """Fails unless each becomes ready and stays up."""
    since = f"--since=@{time.time():.0f}"

    def failure(unit: str, what: str) -> Failure:
        _, said = machine.attempt("journalctl", "-q", "-o", "cat", since, f"_SYSTEMD_UNIT={unit}")
        return Failure(f"{unit} {what}: {last_line(said) or 'it logged nothing'}")

    for unit in _units(cameras):
        if machine.attempt("systemctl", "start", unit)[0]:
            raise failure(unit, "never became ready")
    for _ in range(STEADY_SECONDS):
        time.sleep(1)  # less than RestartSec, after which the result is forgotten
        for unit in _units(cameras):
            result = machine.run("systemctl", "show", "--value", "--property=Result", unit)
            if result != "success":
                raise failure(unit, f"crashed ({result})")


def _units(cameras: Iterable[str]) -> list[str]:
    return [f"actionedge@{camera}.service" for camera in cameras]
