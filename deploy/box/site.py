"""site.toml: the settings of `actionedge run`, with `[box]` and any `[cameras.NAME]`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deploy.box.box_settings import BoxSettings
from edge.address import PORTS, Address
from edge.config import merged, read_toml, validated
from edge.errors import BadInput
from edge.settings import Login, Settings

Table = dict[str, Any]

_FACTORY_PASSWORDS = frozenset(
    ("raspberry", "nvidia", "admin", "password", "changeme", "12345", "123456", "12345678")
)
_SOURCE = re.compile(r".*://|/|gst:|(csi(:\d+)?|(usb:)?\d\d?)$")
"""Any but a relative path, which on a box can only be a mistyped camera."""
_CARD_NAMES = ("site.toml", "config.txt", "cmdline.txt")
_CAMERA_SCHEMES = tuple(scheme for scheme in PORTS if not scheme.startswith("mqtt"))


class _SiteSettings(Settings):
    box: BoxSettings = BoxSettings()
    cameras: None = None  # taken out before this, but known, so that a misspelling finds it


@dataclass(frozen=True)
class Site:
    box: BoxSettings
    cameras: dict[str | None, Table]
    """Each camera's own settings, by its name. None stands for the host's name."""
    files: dict[str, Path]
    """The certificates and password files that they name, and where each was found."""

    @classmethod
    def load(cls, file: Path, serial: str = "0123abcd", kept: Path | None = None) -> "Site":
        """A named file is looked for beside `file`, and then in the folder `kept`."""
        values = _with_serial(read_toml(file), serial)
        tables = values.pop("cameras", {})
        if not isinstance(tables, dict) or not all(isinstance(t, dict) for t in tables.values()):
            raise BadInput("bad setting cameras: give each camera a table, as in [cameras.gate]")
        if any("box" in table for table in tables.values()):
            raise BadInput("[box] is for the whole box: move it out of [cameras]")
        cameras: dict[str | None, Table] = {}
        files, ports = {}, []
        for name, table in (tables or {None: {}}).items():
            camera = merged(values, table, {"camera": _with_serial(name, serial)})
            try:
                for section, key in file_keys(camera):
                    files[section[key]] = _find(key, section[key], file.parent, kept)
                settings = _checked(with_paths(camera, files))
            except BadInput as error:
                raise BadInput(f"cameras.{name}: {error}" if name else str(error)) from None
            camera.pop("box", None)
            cameras[camera.get("camera")] = camera
            ports += [settings.preview.port] * settings.preview.enabled
        if len(set(ports)) < len(ports):
            raise BadInput("each camera's preview needs a preview.port of its own")
        return cls(settings.box, cameras, files)


def file_keys(camera: Table) -> Iterator[tuple[Table, str]]:
    for section in (camera.get("capture"), camera.get("mqtt")):
        if isinstance(section, dict):
            yield from ((section, key) for key in section if key.endswith("_file"))


def with_paths(camera: Table, files: dict[str, Path]) -> Table:
    copy = merged(camera)
    for section, key in file_keys(copy):
        section[key] = str(files[section[key]].absolute())
    return copy


def _with_serial(value: Any, serial: str, key: str = "camera") -> Any:
    """Only names hold `{serial}`: in a password it is text."""
    if isinstance(value, dict):
        return {name: _with_serial(each, serial, name) for name, each in value.items()}
    named = key in ("camera", "hostname") and isinstance(value, str)
    return value.replace("{serial}", serial) if named else value


def _find(key: str, name: object, *folders: Path | None) -> Path:
    if not (isinstance(name, str) and re.fullmatch(r"\w[^/\\\0]*", name)):
        raise BadInput(f"bad setting {key}: give the bare name of a file beside the settings")
    if name.lower() in _CARD_NAMES:
        raise BadInput(f"bad setting {key}: the boot partition needs the name {name} for itself")
    for folder in filter(None, folders):
        if (folder / name).is_file():
            return folder / name
    raise BadInput(f"bad setting {key}: there is no {name} beside the settings")


def _checked(camera: Table) -> _SiteSettings:
    settings = validated(_SiteSettings, camera)
    if "models" in camera:
        raise BadInput("a box keeps its own copy of models: give their folder apart from settings")
    source = str(camera.get("source", ""))
    if not _SOURCE.match(source):
        raise BadInput("set `source` to a camera, such as rtsp://HOST/PATH, /dev/video0 or csi")
    if "spool_folder" in camera.get("mqtt", {}):
        raise BadInput("drop mqtt.spool_folder: the service can write only in its own folder")
    passwords = {
        "capture": _password(settings.capture, source, _CAMERA_SCHEMES),
        "mqtt": _password(settings.mqtt, settings.mqtt.url or "", ("mqtt", "mqtts")),
        "box.wifi": (secret := settings.box.wifi.password) and secret.get_secret_value(),
    }
    for table, password in passwords.items():
        if password and password.lower() in _FACTORY_PASSWORDS:
            raise BadInput(f"the password for {table} is a factory default: set one of your own")
    return settings


def _password(login: Login, url: str, schemes: tuple[str, ...]) -> str | None:
    if "://" not in url or url.startswith("gst:"):
        return None
    try:
        return login.applied_to(Address.parse(url.strip(), schemes)).password
    except ValueError as error:
        raise BadInput(f"bad source: {error}") from None
