"""A connection to the broker that comes back by itself, seen as a stream of notices.

Each attempt gets a new paho client. One that reconnected would resend its own backlog, out of
order with ours and over newer retained messages.
"""

import queue
import random
import socket
import ssl
import sys
import time
from contextlib import suppress
from typing import Any, NamedTuple

from paho.mqtt.client import Client, MQTTv5, MQTTv311
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from edge.address import explain_socket_error
from edge.errors import BadInput
from edge.settings import MqttSettings

_FIRST_RETRY, _LAST_RETRY = 0.5, 5.0
_MAX_IN_FLIGHT = 20


class Connected(NamedTuple):
    window: int
    """How many messages may await their acknowledgement at once."""


class Lost(NamedTuple):
    reason: str


class Acknowledged(NamedTuple):
    mid: int
    refusal: str | None


class Received(NamedTuple):
    topic: str
    payload: bytes
    retained: bool


class Link:
    """One thread calls `poll` and the rest. Any thread may `post`."""

    def __init__(
        self, settings: MqttSettings, client_id: str, will: tuple[str, str] | None = None
    ) -> None:
        self.address = settings.address
        self.connected = False
        self._settings, self._client_id, self._will = settings, client_id, will
        self._tls = _tls_context(settings) if self.address.scheme == "mqtts" else None
        self._notices: queue.SimpleQueue[tuple[Client | None, object]] = queue.SimpleQueue()
        self._client: Client | None = None
        self._retry_at, self._delay = 0.0, _FIRST_RETRY

    @property
    def waiting(self) -> int:
        return self._notices.qsize()

    def post(self, notice: object) -> None:
        self._notices.put((None, notice))

    def poll(self, timeout: float) -> object:
        """The next notice, if one comes in time. Connects when an attempt is due."""
        if self._client is None and time.monotonic() >= self._retry_at:
            self._client = self._connect()
        try:
            sender, notice = self._notices.get(timeout=timeout)
        except queue.Empty:
            return None
        if sender not in (None, self._client):
            return None
        if isinstance(notice, Connected):
            self.connected, self._delay = True, _FIRST_RETRY
        elif isinstance(notice, Lost):
            self.close(cleanly=False)
            # Jitter keeps a fleet from returning all at once.
            self._retry_at = time.monotonic() + self._delay * random.uniform(0.5, 1)
            self._delay = min(2 * self._delay, _LAST_RETRY)
        return notice

    def publish(self, topic: str, payload: str | bytes, qos: int = 1, retain: bool = False) -> int:
        assert self._client
        return self._client.publish(topic, payload, qos, retain).mid

    def subscribe(self, topic: str, qos: int = 0) -> int:
        assert self._client
        return self._client.subscribe(topic, qos)[1] or 0

    def close(self, cleanly: bool = True) -> None:
        """Unless `cleanly`, the broker publishes the will. Never waits for a frozen broker."""
        client, self._client, self.connected = self._client, None, False
        if client is None:
            return
        if not cleanly and isinstance(connection := client.socket(), socket.socket):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        client.disconnect()
        deadline = time.monotonic() + 0.3
        while cleanly and client.socket() and time.monotonic() < deadline:
            time.sleep(0.005)

    def _connect(self) -> Client:
        address = self.address
        protocol = MQTTv5 if self._settings.version == "5" else MQTTv311
        client = Client(
            CallbackAPIVersion.VERSION2,
            self._client_id,
            protocol=protocol,
            reconnect_on_failure=False,
        )
        client.suppress_exceptions = True
        if address.username:
            client.username_pw_set(address.username, address.password)
        if self._tls:
            client.tls_set_context(self._tls)
        if self._will:
            client.will_set(*self._will, qos=1, retain=True)
        client.on_connect, client.on_connect_fail = self._on_connect, self._on_connect_fail
        client.on_disconnect, client.on_message = self._on_disconnect, self._on_message
        client.on_publish, client.on_subscribe = self._on_publish, self._on_subscribe
        client.on_socket_open = _send_at_once
        client.connect_async(address.host, address.port, self._settings.keepalive)
        client.loop_start()
        return client

    # The rest runs on paho's thread.

    def _on_connect(self, client: Client, _: Any, __: Any, code: ReasonCode, given: Any) -> None:
        client.user_data_set("answered")
        window = min(getattr(given, "ReceiveMaximum", _MAX_IN_FLIGHT), _MAX_IN_FLIGHT)
        self._notices.put((client, Lost(_refusal(code)) if code.is_failure else Connected(window)))

    def _on_connect_fail(self, client: Client, _: Any) -> None:
        error = sys.exc_info()[1]  # paho passes no cause, but calls this while handling it
        client.disconnect()  # or it would retry by itself
        self._notices.put((client, Lost(_explain(error, tls=bool(self._tls)))))

    def _on_disconnect(
        self, client: Client, answered: Any, _: Any, code: ReasonCode, __: Any
    ) -> None:
        if code == "Keep alive timeout":
            reason = explain_socket_error(TimeoutError())
        elif answered:
            reason = "it closed the connection" + (
                "" if code == "Unspecified error" else f" ({code})"
            )
        elif self._tls:
            reason = "it hung up before the login: it may want a client certificate, or another one"
        else:
            reason = 'it hung up before the login: it may want mqtts://, or mqtt.version = "3.1.1"'
        self._notices.put((client, Lost(reason)))

    def _on_publish(self, client: Client, _: Any, mid: int, code: ReasonCode, __: Any) -> None:
        self._notices.put((client, Acknowledged(mid, str(code) if code.is_failure else None)))

    def _on_subscribe(self, client: Client, _: Any, mid: int, codes: Any, __: Any) -> None:
        self._on_publish(client, None, mid, codes[0], None)

    def _on_message(self, client: Client, _: Any, message: Any) -> None:
        if self.waiting < 10_000:  # a flood from others must not fill the memory
            self._notices.put((client, Received(message.topic, message.payload, message.retain)))


def _send_at_once(_client: Client, _userdata: Any, connection: Any) -> None:
    """Nagle's algorithm would hold an event back until the message before it is answered."""
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def _tls_context(settings: MqttSettings) -> ssl.SSLContext:
    culprit = f"mqtt.ca_file {settings.ca_file} is not a PEM certificate"
    try:
        context = ssl.create_default_context(cafile=settings.ca_file)
        culprit = "mqtt.cert_file and key_file are not a PEM certificate and its unencrypted key"
        if settings.cert_file:
            context.load_cert_chain(settings.cert_file, settings.key_file, password="")
    except ssl.SSLError:
        raise BadInput(culprit) from None
    # Python 3.13 adds this flag, and then rejects most home-made CAs for lacking an extension.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def _refusal(code: ReasonCode) -> str:
    if code in ("Not authorized", "Bad user name or password"):
        return f"it refused the login ({code}): check mqtt.username and mqtt.password"
    if code == "Unsupported protocol version":
        return 'it does not speak MQTT 5: set mqtt.version = "3.1.1"'
    return f"it refused the connection ({code})"


def _explain(error: BaseException | None, tls: bool) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        problem = error.verify_message.rstrip(".")
        if "mismatch" in problem:
            advice = "use the host name that it was issued for"
        elif "expired" in problem or "not yet valid" in problem:
            advice = "check its dates, and this box's clock"
        else:
            advice = "set mqtt.ca_file to the CA that signed it"
        return f"its certificate is not trusted ({problem}): {advice}"
    if tls and isinstance(error, ssl.SSLError | ConnectionResetError):
        return "the TLS handshake failed: check that this port has TLS, and the client certificate"
    return explain_socket_error(error)
