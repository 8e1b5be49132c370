"""What the operating system must be told, as data, so that a rollback can tell it the old again."""

import hashlib
import logging
import uuid
from pathlib import Path

from pydantic import BaseModel

from deploy.box.box_settings import BoxSettings, Network, Wifi
from deploy.box.machine import Machine, write
from edge.errors import Failure

log = logging.getLogger(__name__)

ADMIN = "actionedge-admin"
UNITS = Path(__file__).with_name("units")
APPLIANCE = ("units", "journal", "watchdog")
"""The parts that an uninstall takes out. The rest may be the only way to reach the box."""


class Part(BaseModel):
    files: dict[str, str | None] = {}
    """By their path from the root. None removes one."""
    mode: int = 0o644
    commands: list[list[str]] = []

    def apply(self, machine: Machine) -> None:
        paths = {machine.root / name: text for name, text in self.files.items()}
        if paths and not any(text or path.exists() for path, text in paths.items()):
            return
        for path, text in paths.items():
            if text is None:
                path.unlink(missing_ok=True)
            else:
                write(path, text, self.mode)
        try:
            for command in self.commands:
                machine.run(*command)
        except Failure as failure:  # such as an unplugged cable, which is no reason to go back
            log.warning("warn  %s", failure)

    def undone(self) -> "Part":
        return Part(files=dict.fromkeys(self.files), commands=self.commands)


def host_name(box: BoxSettings, machine: Machine) -> str:
    """One that Imager or an administrator chose stays."""
    now = machine.read("etc/hostname")
    return box.hostname or (f"actionedge-{machine.serial}" if now in ("", "raspberrypi") else now)


def parts(box: BoxSettings, machine: Machine) -> dict[str, Part]:
    name = host_name(box, machine)
    zone = box.timezone or str((machine.root / "etc/localtime").resolve()).partition("zoneinfo/")[2]
    own_line_unless_named = rf"/^127\.0\.1\.1\s/{{/\s{name}(\s|$)/!s/\s.*/\t{name}/}}"
    return {
        "units": Part(
            files={f"etc/systemd/system/{u.name}": u.read_text() for u in UNITS.iterdir()}
        ),
        "journal": _drop_in(
            "journald", "[Journal]\nSystemMaxUse=32M\nRuntimeMaxUse=16M\n", "systemd-journald"
        ),
        # A Raspberry Pi's watchdog counts to 15 s at most.
        "watchdog": _drop_in("system", "[Manager]\nRuntimeWatchdogSec=15\n"),
        "hostname": Part(
            commands=[
                ["sed", "-Ei", own_line_unless_named, "/etc/hosts"],
                ["hostnamectl", "set-hostname", name],
            ]
        ),
        "timezone": Part(commands=[["timedatectl", "set-timezone", zone]] if zone else []),
        "ssh": _ssh(box.ssh_keys),
        "ethernet": _connection("ethernet", box.ethernet, ""),
        "wifi": _wifi(box.wifi),
        "time": _drop_in(
            "timesyncd", box.time_server and f"[Time]\nNTP={box.time_server}\n", "systemd-timesyncd"
        ),
    }


def _drop_in(program: str, text: str | None, service: str = "") -> Part:
    return Part(
        files={f"etc/systemd/{program}.conf.d/actionedge.conf": text},
        commands=[["systemctl", "restart", service]] if service else [],
    )


def _ssh(keys: list[str]) -> Part:
    """A user who has keys and sudo, but no password."""
    home = f"/home/{ADMIN}"
    part = Part(
        files={
            f"home/{ADMIN}/.ssh/authorized_keys": "".join(f"{key}\n" for key in keys),
            "etc/sudoers.d/actionedge": f"{ADMIN} ALL=(ALL) NOPASSWD: ALL\n",
        },
        commands=[
            ["systemd-sysusers", "--inline", f"u {ADMIN} - - {home} /bin/bash"],
            ["chown", ADMIN, home],
            ["ssh-keygen", "-A"],
            ["systemctl", "enable", "--now", "ssh"],
        ],
    )
    return part if keys else Part(files=dict.fromkeys(part.files))


def _wifi(wifi: Wifi) -> Part:
    """The name goes in as bytes and the password as its key, so that neither needs escaping."""
    ssid = (wifi.ssid or "").encode()
    text = f"[wifi]\nssid={''.join(f'{byte};' for byte in ssid)}\nhidden=true\npowersave=2\n"
    if wifi.password:
        key = hashlib.pbkdf2_hmac("sha1", wifi.password.get_secret_value().encode(), ssid, 4096, 32)
        text += f"[wifi-security]\nkey-mgmt=wpa-psk\npsk={key.hex()}\n"
    part = _connection("wifi", wifi, text)
    if wifi.country:  # which also turns the radio on
        part.commands.insert(1, ["raspi-config", "nonint", "do_wifi_country", wifi.country])
    return part


def _connection(kind: str, network: Network, sections: str) -> Part:
    """A NetworkManager key file, which outranks the system's own and never gives up."""
    name = f"actionedge-{kind}"
    lines = [
        f"[connection]\nid={name}\nuuid={uuid.uuid5(uuid.NAMESPACE_DNS, name)}\ntype={kind}",
        "autoconnect-priority=100\nautoconnect-retries=0",
        network.interface and f"interface-name={network.interface}",
        f"{sections}[ipv4]\nmethod={'manual' if network.address else 'auto'}",
        network.address and f"address1={network.address}",
        network.gateway and f"gateway={network.gateway}",
        network.dns and f"dns={''.join(f'{server};' for server in network.dns)}",
    ]
    text = "".join(f"{line}\n" for line in lines if line) if network.model_fields_set else None
    return Part(
        files={f"etc/NetworkManager/system-connections/{name}.nmconnection": text},
        mode=0o600,
        commands=[["nmcli", "connection", "reload"]]
        + [["nmcli", "--wait", "30", "connection", "up", name]] * bool(text),
    )
