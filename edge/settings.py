"""Every setting, with its default and its limits."""

import os
import re
import socket
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, SecretStr, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from edge.address import Address, is_loopback
from edge.messages import CAMERA_RULE
from edge.options import Options, PipelineOptions
from edge.site import Area, Line, Name, Rule

ENV_PREFIX = "ACTIONEDGE_"


def _existing(path: Path) -> Path:
    """Under systemd, a bare name means one of the service's credentials."""
    path = Path(os.environ.get("CREDENTIALS_DIRECTORY", "")) / path.expanduser()
    if not (path.is_file() and os.access(path, os.R_OK)):
        raise ValueError(f"cannot read the file {path}")
    return path


def name_from_host(host: str = "") -> str:
    host = host or socket.gethostname()
    return re.sub(r"[^A-Za-z0-9_-]", "-", host.split(".")[0])[:24] or "camera"


def _state_folder() -> Path:
    state_home = Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state")
    return Path(os.environ.get("STATE_DIRECTORY") or state_home / "actionedge")


SecretFile = Annotated[Path, AfterValidator(_existing)]


class Login(Options):
    username: str | None = Field(default=None, description="The user to log in as.")
    password: SecretStr | None = Field(default=None, description="As typed, with no escaping.")
    password_file: SecretFile | None = Field(
        default=None, description="A file or a systemd credential that holds the password."
    )

    @model_validator(mode="after")
    def _read_password_file(self) -> "Login":
        if self.password_file and not self.password:
            self.password = SecretStr(self.password_file.read_text("utf-8-sig").rstrip("\n"))
        return self

    def applied_to(self, address: Address) -> Address:
        password = self.password.get_secret_value() if self.password else address.password
        return replace(address, username=self.username or address.username, password=password)


class CaptureSettings(Login):
    max_fps: float | None = Field(
        default=None, ge=1, le=1000, description="Analyse at most this many frames a second."
    )
    file_fps: float | None = Field(
        default=None, ge=0.1, le=1000, description="A file's true rate, if its timestamps lie."
    )
    transport: Literal["tcp", "udp"] = Field(
        default="tcp", description="For RTSP. UDP smears the picture when packets are lost."
    )
    width: int = Field(default=640, ge=128, le=4096, description="Asked of USB and CSI cameras.")
    height: int = Field(default=480, ge=96, le=4096, description="Asked of USB and CSI cameras.")
    timeout: float = Field(
        default=5, ge=0.5, le=600, description="Seconds with no frame before a camera is `down`."
    )
    max_lag: float = Field(
        default=3, ge=0, description="Reconnect when RTSP is this late. 0 ignores its timestamps."
    )
    frozen_after: float = Field(
        default=8, ge=0, description="Seconds of identical frames before `frozen`. 0 is never."
    )
    blind_after: float = Field(
        default=5, ge=0, description="Seconds of featureless frames before `blind`. 0 is never."
    )


class MqttSettings(Login):
    url: str | None = Field(
        default=None, repr=False, description="`mqtt://HOST[:PORT]`, or `mqtts://` for TLS."
    )
    ca_file: SecretFile | None = Field(
        default=None, description="A private CA's certificate (PEM), in place of the system's."
    )
    cert_file: SecretFile | None = Field(default=None, description="This box's certificate (PEM).")
    key_file: SecretFile | None = Field(
        default=None, description="Its private key (PEM, with no passphrase)."
    )
    version: Literal["5", "3.1.1"] = Field(
        default="5", description="Only MQTT 5 tells when the broker refuses a topic."
    )
    keepalive: int = Field(
        default=10, ge=1, le=3600, description="A broker silent for twice these seconds is lost."
    )
    health_interval: float = Field(
        default=5, ge=0.1, le=3600, description="Seconds between `health` messages."
    )
    spool_folder: Path = Field(
        default_factory=_state_folder, description="Where events wait while the broker is away."
    )
    spool_mb: float = Field(
        default=64, ge=0.1, le=4096, description="The spool's limit in MiB; the oldest go first."
    )
    onvif: bool = Field(default=False, description="Also publish in ONVIF's format.")
    home_assistant: bool = Field(default=False, description="Announce the box to Home Assistant.")

    @property
    def address(self) -> Address:
        return self.applied_to(Address.parse(self.url or "", ("mqtt", "mqtts")))

    @field_validator("version", mode="before")
    @classmethod
    def _version_may_be_a_number(cls, version: object) -> str:
        return str(version)

    @model_validator(mode="after")
    def _parts_agree(self) -> "MqttSettings":
        if self.url is None:
            return self
        address = self.address
        if address.path.strip("/"):
            raise ValueError("a broker's URL has no path")
        if address.password and not address.username:
            raise ValueError("a password needs a username")
        if (self.ca_file or self.cert_file) and address.scheme != "mqtts":
            raise ValueError("certificates need an mqtts:// URL; mqtt:// is not encrypted")
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs cert_file")
        return self


class PreviewSettings(Options):
    enabled: bool = Field(default=False, description="Serve the preview page, as `--preview` does.")
    host: str = Field(default="127.0.0.1", description="Any but a loopback address needs a token.")
    port: int = Field(default=8080, ge=1, le=65535, description="Its TCP port.")
    token: SecretStr | None = Field(default=None, description="What the page asks for.")

    @model_validator(mode="after")
    def _the_picture_stays_private(self) -> "PreviewSettings":
        if self.token is None and not is_loopback(self.host):
            raise ValueError("a host other than loopback needs preview.token")
        if self.token is not None and not re.fullmatch("[!-~]{16,}", self.token.get_secret_value()):
            raise ValueError("the token needs 16 or more ASCII characters, with no spaces")
        return self


class Settings(BaseSettings, PipelineOptions):
    model_config = SettingsConfigDict(
        env_prefix=ENV_PREFIX, env_nested_delimiter="__", enable_decoding=False
    )

    camera: Name = Field(
        default_factory=name_from_host, description="This camera's name in topics."
    )
    source: str | None = Field(default=None, repr=False, description="A video file or a camera.")
    budget: float = Field(
        default=0.04, gt=0, le=10, description="Seconds for a live frame before work is put off."
    )
    capture: CaptureSettings = Field(default_factory=CaptureSettings)
    mqtt: MqttSettings = Field(default_factory=MqttSettings)
    preview: PreviewSettings = PreviewSettings()
    zones: dict[Name, Area] = Field(default={}, max_length=32)
    masks: dict[Name, Area] = Field(default={}, max_length=32)
    lines: dict[Name, Line] = Field(default={}, max_length=32)
    rules: dict[Name, Rule] = Field(default={}, max_length=64)

    @model_validator(mode="after")
    def _rules_name_what_exists(self) -> "Settings":
        if CAMERA_RULE in self.rules:
            raise ValueError(f"rules.{CAMERA_RULE}: that name is for the camera's own alerts")
        for name, rule in self.rules.items():
            for kind, place, known in (
                ("zone", rule.zone, self.zones),
                ("line", rule.line, self.lines),
            ):
                if place is not None and place not in known:
                    defined = ", ".join(known) or "none"
                    raise ValueError(f"rules.{name}: no {kind} {place!r} (defined: {defined})")
        return self

    @field_validator("levels", mode="before")
    @classmethod
    def _levels_may_be_comma_separated(cls, levels: object) -> object:
        return levels.replace(",", " ").split() if isinstance(levels, str) else levels

    @field_validator("source", mode="before")
    @classmethod
    def _source_may_be_a_device_number(cls, source: object) -> object:
        return str(source) if type(source) is int else source
