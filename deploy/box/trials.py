"""`selftest` and `check`, run as the service's user. Only wrong outputs and crashes are fatal."""

import logging
import re
from pathlib import Path

from deploy.box.machine import STATE, USER, Machine, last_line
from deploy.box.setup import Setup
from edge.errors import Failure

log = logging.getLogger(__name__)


def selftest(machine: Machine, setup: Setup) -> None:
    """It reaches a verdict on speed only if the models are right."""
    _try(machine, setup, "selftest", next(iter(setup.cameras.values())), r"^verdict ")


def check(machine: Machine, setup: Setup) -> None:
    """It goes on past an absent camera or broker, and ends with the board."""
    for config in setup.cameras.values():
        _try(machine, setup, "check", config, r"^ok +models .*^ok +board ")


def _try(machine: Machine, setup: Setup, command: str, config: Path, sound: str) -> None:
    log.info("\n%s of %s:", command, config.stem)
    program = setup.release / "bin/actionedge", command, "--config", config
    state = str(machine.root / STATE)
    environment = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": state, "STATE_DIRECTORY": state}
    as_service = "setpriv", f"--reuid={USER}", f"--regid={USER}", "--init-groups"
    code, said = machine.attempt(*as_service, *program, env=environment, cwd="/")
    log.info("%s", said)
    if code not in (0, 1) or not re.search(sound, said, re.MULTILINE | re.DOTALL):
        cause = f"signal {-code}" if code < 0 else last_line(said).removeprefix("actionedge: ")
        raise Failure(f"{command} failed: {cause}")
