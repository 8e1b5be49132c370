"""Gives a box in the field a bundle, settings or models over SSH. The box does the rest."""

import shlex
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from deploy.box.card import CONFIG, MODELS
from deploy.box.changes import BUNDLED
from deploy.parcel import pack_models, pack_settings
from edge.errors import BadInput, Failure

_SSH_FAILED = 255
_RECEIVE = 'folder=$(mktemp -d -p /var/tmp) && tar -xmf - -C "$folder" && echo "$folder"'
_INSTALLED = "/usr/local/sbin/actionedge-box"


def push(box: str, bundle: Path | None, config: Path | None, models: Path | None) -> None:
    if not (bundle or config or models):
        raise BadInput("there is nothing to send: give BUNDLE, CONFIG or MODELS")
    if bundle and not (bundle.is_file() and tarfile.is_tarfile(bundle)):
        raise BadInput(f"{bundle} is not a bundle: `make bundle` builds one")
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as parcel:
        site, options = Path(scratch), ""
        if config:
            pack_settings(site, config)
            options += f" --config site/{CONFIG}"
        if models and models != BUNDLED:
            pack_models(site, models)
        if models:
            options += f" --models {BUNDLED if models == BUNDLED else f'site/{MODELS}'}"
        with tarfile.open(fileobj=parcel, mode="w", dereference=True) as archive:
            archive.add(site, "site")
            if bundle:
                archive.add(bundle, "bundle.tar")
        parcel.seek(0)
        sent = subprocess.run(_ssh(box, _RECEIVE), stdin=parcel, stdout=subprocess.PIPE, text=True)
    if sent.returncode:
        raise Failure(f"cannot copy to {box}, so nothing was changed")

    folder = shlex.quote(sent.stdout.splitlines()[-1])
    unpack = "mkdir bundle && tar -xmf bundle.tar -C bundle --strip-components=1"
    work = f"{unpack} && sudo bundle/install" if bundle else f"sudo {_INSTALLED} apply"
    script = f"trap '' HUP; cd {folder} && {work}{options}; code=$?; rm -rf {folder}; exit $code"
    # A terminal lets sudo ask for its password.
    code = subprocess.run(_ssh(box, script, terminal=sys.stdin.isatty())).returncode
    if code == _SSH_FAILED:
        raise Failure(f"lost {box}, as after a change of address; it finishes or undoes the change")
    if code:
        raise Failure(f"{box} did not take the change, for the reason above")


def _ssh(box: str, script: str, terminal: bool = False) -> list[str]:
    options = ["-t" if terminal else "-T", "-oServerAliveInterval=15", "-oConnectTimeout=30"]
    return ["ssh", *options, "--", box, f"sh -c {shlex.quote(script)}"]
