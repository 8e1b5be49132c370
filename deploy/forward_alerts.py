"""Posts each alert's start to a VMS's HTTP event API. Adapt `post` to yours.

    MQTT_HOST=broker MQTT_USER=vms MQTT_PASSWORD=... VMS_URL=https://... python forward_alerts.py

MQTT_PORT and MQTT_CA_FILE (which turns on TLS) are optional. It needs only paho-mqtt 2.
"""

import json
import logging
import os
import time
from collections import deque
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion

forwarded: deque[str] = deque(maxlen=10_000)


def post(event: dict[str, str]) -> None:
    """Waits out a VMS that is down. The broker holds what comes meanwhile."""
    headers = {"Content-Type": "application/json"}
    request = Request(os.environ["VMS_URL"], json.dumps(event).encode(), headers)
    while True:
        try:
            with urlopen(request, timeout=10):
                return
        except OSError as error:
            logging.warning("the VMS did not take %s: %s", event["id"], error)
            if isinstance(error, HTTPError) and error.code in (400, 422):
                return  # it never will
            time.sleep(2)


def on_message(_client: Client, _userdata: Any, message: MQTTMessage) -> None:
    """The broker gets its acknowledgement only when this returns."""
    try:
        alert = json.loads(message.payload)
        event = {"id": alert["alert"], "source": alert["camera"], "caption": alert["rule"]}
        event["timestamp"], is_start = alert["ts"], alert["type"] == "start"
    except (ValueError, KeyError, TypeError, RecursionError):
        logging.warning("not an alert, on %r", message.topic)
        return
    if is_start and event["id"] not in forwarded:  # delivery is at least once
        post(event)
        forwarded.append(event["id"])


def on_connect(client: Client, _userdata: Any, _flags: Any, reason: Any, _properties: Any) -> None:
    logging.warning("the broker says: %s", reason)
    client.subscribe("actionedge/+/alerts", qos=1)


if __name__ == "__main__":
    client = Client(CallbackAPIVersion.VERSION2, "forward-alerts", clean_session=False)
    client.username_pw_set(os.environ["MQTT_USER"], os.environ["MQTT_PASSWORD"])
    if ca_file := os.environ.get("MQTT_CA_FILE"):
        client.tls_set(ca_file)
    client.on_connect, client.on_message = on_connect, on_message
    port = int(os.environ.get("MQTT_PORT", 8883 if ca_file else 1883))
    client.connect_async(os.environ["MQTT_HOST"], port)
    client.loop_forever(retry_first_connection=True)
