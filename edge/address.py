"""Network addresses as users type them, with the password kept apart."""

import re
import socket
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlsplit

PORTS = {"mqtt": 1883, "mqtts": 8883, "rtsp": 554, "rtsps": 322, "http": 80, "https": 443}

# People paste passwords unescaped, so one runs to the last @, unless it is a port and a path.
_LOGIN = re.compile(r"(?<=://)(?P<user>[^:/\[]*)(?::(?!\d+/)(?P<password>.*))?@")
_ANY_LOGIN = re.compile(r"(?<=://).*@")


@dataclass(frozen=True)
class Address:
    scheme: str
    host: str
    port: int
    path: str = field(repr=False)
    """With the query. Never shown, since some cameras take their password there."""
    username: str | None = None
    password: str | None = field(default=None, repr=False)

    @classmethod
    def parse(cls, url: str, schemes: tuple[str, ...]) -> "Address":
        """Raises a ValueError that never quotes the URL."""
        login = _LOGIN.search(url)
        user, password = login.groups() if login else (None, None)
        try:
            parts = urlsplit(_LOGIN.sub("", url, count=1))
            port, host = parts.port, (parts.hostname or "").encode("idna").decode()
        except ValueError:
            raise ValueError("the host or the port (1 to 65535) is malformed") from None
        if parts.scheme not in schemes or not re.fullmatch(r"[\w.:%-]+", host) or port == 0:
            raise ValueError(f"expected {' or '.join(f'{s}://HOST[:PORT]' for s in schemes)}")
        path = parts.path + (f"?{parts.query}" if parts.query else "")
        port = port or PORTS[parts.scheme]
        user, password = user and unquote(user), password and unquote(password)
        return cls(parts.scheme, host, port, path, user, password)

    @property
    def endpoint(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def url_with_login(self) -> str:
        login = ":".join(quote(part or "", safe="") for part in (self.username, self.password))
        return f"{self.scheme}://{login + '@' if self.username else ''}{self.endpoint}{self.path}"

    def __str__(self) -> str:
        return f"{self.scheme}://{self.endpoint}"


def is_loopback(host: str) -> bool:
    return bool(re.fullmatch(r"localhost|127(\.\d+){3}|::1|\[::1\]", host))


def hide_logins(text: str) -> str:
    """For text that may quote whatever was typed."""
    return _ANY_LOGIN.sub("***@", text)


def explain_socket_error(error: BaseException | None) -> str:
    match error:
        case socket.gaierror():
            return "its host name is unknown: check the spelling and the DNS"
        case ConnectionRefusedError():
            return "it refused the connection: check the port, and that it is running"
        case TimeoutError():
            return "it does not answer: check the address, the cable and any firewall"
    return f"it cannot be reached: {getattr(error, 'strerror', None) or error}"
