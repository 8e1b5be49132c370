"""A real Mosquitto, and a subscriber that keeps what it hears."""

import getpass
import json
import subprocess
import threading

from paho.mqtt.client import CallbackAPIVersion, Client

from tests.support.needs import program
from tests.support.process import PATIENCE, Server, eventually


class Broker(Server):
    def __init__(self, folder, config="", users=None, acl=None):
        super().__init__(folder)
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self.config = f"{config}\nallow_anonymous {'false' if users else 'true'}\n"
        if users:
            (folder / "users").write_text("".join(f"{u}:{p}\n" for u, p in users.items()))
            subprocess.run([program("mosquitto_passwd"), "-U", folder / "users"], check=True)
            self.config += "password_file users\n"
        if acl:
            (folder / "acl").write_text(acl)
            self.config += "acl_file acl\n"

    def command(self):
        listener = f"user {getpass.getuser()}\nlistener {self.port} 127.0.0.1\n"
        (self.folder / "mosquitto.conf").write_text(listener + self.config)
        return program("mosquitto"), "-c", "mosquitto.conf"


class Reader:
    """With a `session` name, the broker keeps its messages while it is away."""

    def __init__(self, broker, session="", login=None):
        self.heard = []
        subscribed = threading.Event()
        client = Client(CallbackAPIVersion.VERSION2, session, clean_session=not session)
        if login:
            client.username_pw_set(*login)
        client.on_connect = lambda *_: client.subscribe("#", qos=1)
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = lambda _, __, message: self.heard.append(message)
        client.reconnect_delay_set(0.1, 0.1)
        client.connect("127.0.0.1", broker.port)
        client.loop_start()
        self.client = client
        assert subscribed.wait(PATIENCE)

    def on(self, kind, camera="gate"):
        """The payloads heard so far on one topic, decoded."""
        payloads = [m.payload for m in self.heard if m.topic == f"actionedge/{camera}/{kind}"]
        return [p.decode() if kind == "status" else json.loads(p) for p in payloads]

    def newest(self, kind, **fields):
        """Waits until the newest message has those fields."""

        def matching():
            return [m for m in self.on(kind)[-1:] if fields.items() <= m.items()]

        return eventually(matching)[0]

    def publish(self, topic, payload, retain=False):
        self.client.publish(topic, payload, qos=1, retain=retain).wait_for_publish(PATIENCE)

    def close(self):
        self.client.disconnect()
        self.client.loop_stop()
