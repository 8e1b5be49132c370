"""The `[box]` table of site.toml: what a box needs on an isolated network."""

import base64
import re
import zoneinfo
from ipaddress import IPv4Address, IPv4Interface
from typing import Annotated

from pydantic import AfterValidator, Field, SecretStr, field_validator, model_validator

from edge.options import Options


def _like(pattern: str, expected: str) -> AfterValidator:
    def matching(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"expected {expected}")
        return text

    return AfterValidator(matching)


def _known_zone(name: str) -> str:
    zones = {zone.lower(): zone for zone in zoneinfo.available_timezones()}
    if name.lower() not in zones:
        raise ValueError("expected a time zone such as Europe/Berlin")
    return zones[name.lower()]


def _public_key(line: str) -> str:
    """A key states its type twice, the second time inside its base64."""
    found = re.fullmatch(r"([\w@.-]+) ((?:[A-Za-z0-9+/=]{4}){12,})( [^\r\n]*)?", line.strip())
    if not found or found[1].encode() not in base64.b64decode(found[2]):
        raise ValueError("expected the one line of a public key file, such as id_ed25519.pub")
    return line.strip()


HostName = Annotated[
    str, _like(r"(?!-)[A-Za-z0-9-]{1,63}(?<!-)", "1 to 63 of A-Z, a-z, 0-9 and inner hyphens")
]
Server = Annotated[str, _like(r"[A-Za-z0-9.:-]+", "one host name or address")]
Interface = Annotated[str, _like(r"[A-Za-z0-9_.-]{1,15}", "a name such as eth0")]
Country = Annotated[str, _like("[A-Za-z]{2}", "a country's two letters"), AfterValidator(str.upper)]


class Network(Options):
    interface: Interface | None = None
    address: IPv4Interface | None = None
    gateway: IPv4Address | None = None
    dns: list[IPv4Address] = Field(default_factory=list)

    @model_validator(mode="after")
    def _can_be_reached(self) -> "Network":
        if not self.address:
            if self.gateway:
                raise ValueError("a gateway needs an address")
            return self
        network = self.address.network
        if network.prefixlen == 32:
            raise ValueError("the address needs its prefix length, as in 192.168.1.50/24")
        if network.prefixlen < 31 and self.address.ip in (network[0], network[-1]):
            raise ValueError(f"the address is the first or last of {network}, which no box can be")
        if self.gateway and self.gateway not in network:
            raise ValueError(f"the gateway is outside {network}")
        return self


class Wifi(Network):
    ssid: str | None = None
    password: SecretStr | None = None
    country: Country | None = None

    @model_validator(mode="after")
    def _can_join(self) -> "Wifi":
        if not self.model_fields_set:
            return self
        if not (self.ssid and len(self.ssid.encode()) <= 32):
            raise ValueError("it needs an ssid of 1 to 32 bytes")
        if not self.country:
            raise ValueError('it needs a country, such as "DE", or a Raspberry Pi\'s radio is off')
        if self.password is not None and not 8 <= len(self.password.get_secret_value()) <= 63:
            raise ValueError("a WPA password has 8 to 63 characters")
        return self


class BoxSettings(Options):
    hostname: HostName | None = None
    timezone: Annotated[str, AfterValidator(_known_zone)] | None = None
    time_server: Server | None = None
    ssh_keys: list[Annotated[str, AfterValidator(_public_key)]] = Field(default_factory=list)
    ethernet: Network = Network()
    wifi: Wifi = Wifi()

    @field_validator("ssh_keys", mode="before")
    @classmethod
    def _one_key_needs_no_list(cls, keys: object) -> object:
        return [keys] if isinstance(keys, str) else keys
