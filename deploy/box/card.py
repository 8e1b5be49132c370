"""The boot partition, where a technician with any computer leaves settings and finds a report."""

import io
import logging
import os
import shutil
import time
from pathlib import Path

from deploy.box.changes import Box
from deploy.box.machine import write
from edge.address import hide_logins
from edge.errors import BadInput

CARD = "boot/firmware"
CONFIG, MODELS, BUNDLE, REPORT = "site.toml", "site-models", "actionedge", "actionedge-report.txt"
_DOOMED = ".erasing"


def apply_from_card(box: Box, release: Path) -> None:
    box.recover()
    card = box.machine.root / CARD
    _erase(card)
    names = {path.name.lower(): path for path in card.glob("*")}
    # Notepad adds .txt, and Windows then hides it.
    configs = [names[name] for name in (CONFIG, f"{CONFIG}.txt") if name in names]
    models = names.get(MODELS)
    if not (configs or models):
        return
    log = logging.getLogger("deploy")
    handler = logging.StreamHandler(details := io.StringIO())
    log.addHandler(handler)
    try:
        if len(configs) > 1:
            raise BadInput(f"there is both a {CONFIG} and a {CONFIG}.txt: remove one")
        site = box.apply(release, configs[0] if configs else None, models)
    except Exception as error:
        _report(card, f"FAILED: {hide_logins(str(error))}", details.getvalue())
        raise
    finally:
        log.removeHandler(handler)
    _report(card, "OK: the box runs, and has taken its settings off this card.", details.getvalue())
    for secret in [*(path for path in site.files.values() if path.parent == card), *configs]:
        secret.rename(secret.with_name(secret.name + _DOOMED))
    for name in (MODELS, BUNDLE):
        if name in names:
            names[name].rename(card / (name + _DOOMED))
    _erase(card)


def _report(card: Path, verdict: str, details: str) -> None:
    text = f"{verdict}\nThe box's clock said {time.strftime('%Y-%m-%d %H:%M %Z')}.\n{details}"
    write(card / REPORT, text.replace("\n", "\r\n"))
    os.sync()


def _erase(card: Path) -> None:
    """Overwrites files, since FAT keeps what is only deleted. Their new name outlasts a kill."""
    for path in list(card.glob(f"*{_DOOMED}")):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            with path.open("r+b", buffering=0) as file:
                file.write(bytes(path.stat().st_size))
                os.fsync(file.fileno())
            path.unlink()
        os.sync()
