"""Changes this box's settings or models, and goes back to the old ones on failure."""

import argparse
import fcntl
import os
import signal
import sys
from pathlib import Path

from deploy.box.card import apply_from_card
from deploy.box.changes import BUNDLED, Box
from deploy.box.command_line import plain_output
from deploy.box.machine import Machine
from deploy.install import LOCK
from edge.errors import Failure


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="actionedge-box", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    apply = commands.add_parser("apply", help="try new settings or models, and keep them if sound")
    apply.add_argument("--config", type=Path, metavar="FILE", help="a whole site.toml")
    apply.add_argument("--models", type=Path, metavar="DIR", help=f"your own, or '{BUNDLED}'")
    apply.add_argument("--card", action="store_true", help="take both from the boot partition")
    uninstall = commands.add_parser("uninstall", help="remove the releases and the services")
    uninstall.add_argument("--purge", action="store_true", help="also settings, models and spool")
    return parser.parse_args()


with plain_output():
    arguments, box, release = _arguments(), Box(Machine()), Path(sys.prefix)
    if os.geteuid():
        raise Failure("run this as root, with sudo")
    os.umask(0o022)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # a new address ends the SSH session that set it
    fcntl.flock(os.open(LOCK, os.O_CREAT, 0o600), fcntl.LOCK_EX)
    if arguments.command == "uninstall":
        box.uninstall(arguments.purge)
    elif arguments.card:
        apply_from_card(box, release)
    else:
        box.apply(release, arguments.config, arguments.models)
