"""Moves the box from one setup to the next, so that a kill at any point leaves one that works.

Services run the setup that the link `current` names, and `good` names the last that was proven.
While the file `trial` exists, the system may differ from `good`: whoever holds the lock next goes
back to it. That is this process after a failure, or else the unit `actionedge-setup`.
"""

import logging
import os
import shutil
from pathlib import Path

from deploy.box import host, services, trials
from deploy.box.machine import HOME, STATE, USER, Machine, link, write
from deploy.box.setup import Setup
from deploy.box.site import Site
from edge.errors import BadInput, Failure

log = logging.getLogger(__name__)

BUNDLED = Path("bundled")
"""In place of a folder of models: go back to the release's own."""
_SHORTCUTS = {
    "usr/local/bin/actionedge": "current/release/bin/actionedge",
    "usr/local/sbin/actionedge-box": "good/release/bin/actionedge-box",
}


class Box:
    def __init__(self, machine: Machine) -> None:
        self.machine, self._home = machine, machine.root / HOME
        self._trial = self._home / "trial"

    @property
    def good(self) -> Setup | None:
        path = self._home / "good"
        return Setup(path.resolve()) if path.exists() else None

    def apply(self, release: Path, config: Path | None, models: Path | None) -> Site:
        """What is not given stays as it is."""
        self.recover()
        machine, old = self.machine, self.good
        if old:
            config, models = config or old.config, models or old.models
        if not config:
            raise BadInput("a first install needs settings: give --config site.toml")
        models = None if models == BUNDLED else models
        try:
            site = Site.load(config, machine.serial, old.files if old else None)
            self._add_user()
            new = Setup.make(machine, release, config, site, models)
            trials.selftest(machine, new)
            self._prove(new)
        except (Failure, OSError) as error:
            outcome = "the old setup stays" if self._fallback else "nothing was started"
            kind = BadInput if isinstance(error, BadInput) else Failure
            raise kind(f"{error}; {outcome}") from None
        finally:
            self.recover()
            self._prune(release)
        log.info("\nRelease %s runs %s.", release.name, ", ".join(new.cameras))
        return site

    def recover(self) -> None:
        if not self._trial.exists():
            return
        if setup := self._fallback:
            log.info("\nGoing back to the last setup that worked.")
            # Every part is told again, since a kill may have left any of them half done.
            self._switch(setup, unchanged={})
            services.start(self.machine, list(setup.cameras))
        else:
            services.stop_cameras(self.machine)
            services.enable_only(self.machine, [])
        os.sync()
        self._trial.unlink()

    def uninstall(self, purge: bool) -> None:
        machine, good = self.machine, self.good
        services.stop_cameras(machine)
        for name, part in good.parts.items() if good else ():
            if name in host.APPLIANCE:
                part.undone().apply(machine)
        services.enable_only(machine, [])
        first_boot = machine.root.glob("etc/systemd/system/**/actionedge-first-boot.service")
        for path in [*first_boot, *(machine.root / name for name in _SHORTCUTS)]:
            path.unlink(missing_ok=True)
        for release in list(self._home.glob("releases/*")):
            _remove(release)
        if purge:
            shutil.rmtree(self._home)
            shutil.rmtree(machine.root / STATE)
            machine.run("userdel", USER)

    @property
    def _fallback(self) -> Setup | None:
        """After an uninstall, `good` still holds settings, but cannot run."""
        installed = (self.machine.root / "etc/systemd/system" / services.KEEPER).exists()
        return good if (good := self.good) and installed and good.release.exists() else None

    def _add_user(self) -> None:
        groups = [f"m {USER} {group}" for group in ("video", "render")]
        self.machine.run("systemd-sysusers", "--inline", f"u {USER} - - /{STATE}", *groups)
        self.machine.run("install", "-d", "-m700", "-o", USER, "-g", USER, f"/{STATE}")

    def _prove(self, new: Setup) -> None:
        machine, old = self.machine, self._fallback
        if old:  # it waits for our lock, and so takes over if we are killed
            machine.run("systemctl", "start", "--no-block", services.KEEPER)
        write(self._trial, "")
        os.sync()
        self._switch(new, unchanged=old.parts if old else {})
        trials.check(machine, new)  # now that the network is the new one and the cameras are free
        services.start_and_watch(machine, list(new.cameras))
        for name, target in _SHORTCUTS.items():
            link(machine.root / name, self._home / target)
        link(self._home / "good", new.folder)
        os.sync()
        self._trial.unlink()

    def _switch(self, setup: Setup, unchanged: dict[str, host.Part]) -> None:
        services.stop_cameras(self.machine)
        link(self._home / "current", setup.folder)
        for name, part in setup.parts.items():
            if part != unchanged.get(name):
                part.apply(self.machine)
        services.enable_only(self.machine, list(setup.cameras))

    def _prune(self, running: Path) -> None:
        """A first install that failed keeps its release, for the next try."""
        good = self.good
        kept = [good.folder, good.release] if good else [running]
        for folder in [*self._home.glob("setups/*"), *self._home.glob("releases/*")]:
            if folder.resolve() not in kept:
                _remove(folder)


def _remove(folder: Path) -> None:
    (folder / "complete").unlink(missing_ok=True)  # first, or half a release might pass for one
    shutil.rmtree(folder)
