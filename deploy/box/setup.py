"""A setup is a release, settings and models that run together. None changes once it is made."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import tomli_w
from pydantic import TypeAdapter

from deploy.box import host
from deploy.box.machine import HOME, USER, Machine, write
from deploy.box.site import Site, with_paths
from edge.errors import BadInput
from edge.settings import name_from_host

_PARTS = TypeAdapter(dict[str, host.Part])


@dataclass(frozen=True)
class Setup:
    folder: Path

    @property
    def release(self) -> Path:
        return (self.folder / "release").resolve()

    @property
    def config(self) -> Path:
        return self.folder / "site.toml"

    @property
    def files(self) -> Path:
        return self.folder / "files"

    @property
    def models(self) -> Path | None:
        return self.folder / "models" if (self.folder / "models").exists() else None

    @property
    def cameras(self) -> dict[str, Path]:
        return {path.stem: path for path in sorted(self.folder.glob("cameras/*.toml"))}

    @property
    def parts(self) -> dict[str, host.Part]:
        return _PARTS.validate_json((self.folder / "host.json").read_bytes())

    @classmethod
    def make(
        cls, machine: Machine, release: Path, config: Path, site: Site, models: Path | None
    ) -> "Setup":
        setups = machine.root / HOME / "setups"
        number = 1 + max((int(path.name) for path in setups.glob("[0-9]*")), default=0)
        setup = cls(setups / str(number))
        folder = setup.folder
        folder.mkdir(parents=True)
        (folder / "release").symlink_to(release)
        write(setup.config, config.read_text("utf-8-sig"), 0o600)
        write(folder / "host.json", _PARTS.dump_json(host.parts(site.box, machine)).decode(), 0o600)
        if models:
            (folder / "models").mkdir()
            for file in model_files(models):
                shutil.copyfile(file, folder / "models" / file.name)

        for secrets in (setup.files, folder / "cameras"):
            secrets.mkdir(0o750)
            machine.run("chgrp", USER, secrets)
        files = {
            name: shutil.copyfile(path, setup.files / name) for name, path in site.files.items()
        }
        for name, camera in site.cameras.items():
            name = name or name_from_host(host.host_name(site.box, machine))
            values = {**with_paths(camera, files), "camera": name}
            values |= {"models": str(setup.models)} if models else {}
            write(folder / "cameras" / f"{name}.toml", tomli_w.dumps(values))
        os.sync()
        return setup


def model_files(folder: Path) -> list[Path]:
    """What a box needs of a folder of models: not its float checkpoints."""
    if not (folder / "manifest.json").is_file():
        raise BadInput(f"{folder} is not a folder of models: it has no manifest.json")
    return [path for path in sorted(folder.iterdir()) if path.is_file()]
