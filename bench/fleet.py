"""Simulated cameras on one Mosquitto that restarts: `python -m bench.fleet [CAMERAS] [SECONDS]`.

Each camera is the product's own reporter and publisher, fed people in place of a pipeline.
"""

import getpass
import json
import logging
import multiprocessing
import os
import resource
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion

from edge.budget import Budget
from edge.capture.frame import Frame
from edge.events.health import HealthMeter
from edge.events.reporter import Reporter, View
from edge.inference.manifest import BUNDLED, Manifest
from edge.outputs.mqtt.output import MqttOutput
from edge.person import Person
from edge.settings import MqttSettings, Settings

CONFIG = Path(__file__).parents[1] / "deploy/mosquitto/actionedge.conf"
EVENT_EVERY = 5.0
OUTAGE = 5.0
PER_PROCESS = 100
"""paho waits in select(), which stops at 1,024 descriptors."""


def simulate(numbers: range, mqtt: MqttSettings, start: float, seconds: float) -> int:
    """In each camera someone comes, and then goes. Returns how many events they made."""
    logging.disable()
    sys.setswitchinterval(1)  # or hundreds of threads spend the CPU on asking for the GIL
    chosen = Manifest.load(BUNDLED).chosen(None)
    levels = {name: level.labels for name, level in chosen.items()}
    labels = {name: names[0] for name, names in levels.items()}
    # One reading serves all: a box reads its sensors once, not a thousand times.
    reading = HealthMeter(SimpleNamespace(dropped=0), Budget()).read()  # type: ignore[arg-type]
    meter: Any = SimpleNamespace(count=lambda _: None, read=lambda: reading)
    cameras, made = [], 0
    for number in numbers:
        settings = Settings(camera=f"camera-{number:04}", mqtt=mqtt)
        reporter = Reporter(settings, levels)
        cameras.append((reporter, MqttOutput(settings, reporter, meter, threading.Event())))
    for step in range(round(seconds / EVENT_EVERY * len(cameras))):
        t = step * EVENT_EVERY / len(cameras)
        time.sleep(max(start + t - time.time(), 0))
        turn, place = divmod(step, len(cameras))
        person = Person(turn + 1, (0.411, 0.322, 0.063, 0.214), labels, dict.fromkeys(labels, 0.91))
        reporter, output = cameras[place]
        report = reporter.report(View(Frame(t, time.time()), [] if turn % 2 else [person]))
        output.write(report)
        made += len(report.events)
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda camera: camera[1].close(), cameras))
    return made


def start_broker(folder: Path, port: int) -> subprocess.Popen[bytes]:
    local = f"user {getpass.getuser()}\nlistener {port} 127.0.0.1\nallow_anonymous true\n"
    (folder / "mosquitto.conf").write_text(f"{CONFIG.read_text()}{local}log_dest none\n")
    program = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        sys.exit("the fleet benchmark needs mosquitto")
    return subprocess.Popen([program, "-c", "mosquitto.conf"], cwd=folder)


def start_reader(port: int, heard: list[tuple[float, MQTTMessage]]) -> Client:
    reader, ready = (
        Client(CallbackAPIVersion.VERSION2, "vms", clean_session=False),
        threading.Event(),
    )
    reader.on_connect = lambda *_: ready.is_set() or reader.subscribe("actionedge/#", qos=1)  # type: ignore[assignment]
    reader.on_subscribe = lambda *_: ready.set()
    reader.on_message = lambda _, __, message: heard.append((time.time(), message))
    reader.reconnect_delay_set(1, 1)
    reader.connect_async("127.0.0.1", port)
    reader.loop_start()
    if not ready.wait(30):
        sys.exit("the broker did not start")
    return reader


def measure(cameras: int, seconds: float, folder: Path) -> dict[str, float]:
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    mqtt = MqttSettings(url=f"mqtt://127.0.0.1:{port}", spool_folder=folder)
    groups = [range(cameras)[i : i + PER_PROCESS] for i in range(0, cameras, PER_PROCESS)]
    heard: list[tuple[float, MQTTMessage]] = []
    broker = start_broker(folder, port)
    try:
        reader, start = start_reader(port, heard), time.time() + 3 + 2 * len(groups)
        with ProcessPoolExecutor(len(groups), multiprocessing.get_context("spawn")) as pool:
            jobs = [pool.submit(simulate, group, mqtt, start, seconds) for group in groups]
            stopped = start + seconds / 2
            time.sleep(max(stopped - time.time(), 0))
            broker.terminate()
            broker.wait()
            time.sleep(OUTAGE)
            broker, restarted = start_broker(folder, port), time.time()
            made = sum(job.result() for job in jobs)
        while not heard or time.time() - heard[-1][0] < 3:
            time.sleep(0.5)
        reader.disconnect()
    finally:
        broker.kill()
        broker.wait()
    return {"cameras": cameras, **summarise(heard, made, start, stopped, restarted)}


def summarise(
    heard: list[tuple[float, MQTTMessage]],
    made: int,
    start: float,
    stopped: float,
    restarted: float,
) -> dict[str, float]:
    delays: dict[tuple[str, int], tuple[float, float]] = {}
    back: dict[str, float] = {}
    steady_bytes = 0
    for when, message in heard:
        if message.topic.endswith("/events"):
            event = json.loads(message.payload)
            sent = datetime.fromisoformat(event["ts"].replace("Z", "+00:00")).timestamp()
            delays.setdefault((event["boot"], event["seq"]), (when, when - sent))
        elif message.payload == b"online" and when > restarted:
            back.setdefault(message.topic, when - restarted)
        if start <= when < stopped:  # with the headers of an MQTT 5 PUBLISH
            steady_bytes += len(message.topic) + len(message.payload) + 6 + 2 * message.qos
    steady = [1000 * delay for when, delay in delays.values() if when < stopped]
    return {
        "events": made,
        "events lost": made - len(delays),
        "median delay, ms": float(np.median(steady)),
        "p99 delay, ms": float(np.percentile(steady, 99)),
        "longest delay over the restart, s": max(delay for _, delay in delays.values()),
        "cameras that came back": len(back),
        "median time to come back, s": float(np.median([*back.values()])),
        "longest time to come back, s": max(back.values()),
        "kB for each camera and hour": steady_bytes / len(back) / (stopped - start) * 3.6,
    }


if __name__ == "__main__":
    given = [int(argument) for argument in sys.argv[1:]]
    count, duration = [*given, *[1000, 60][len(given) :]]
    with tempfile.TemporaryDirectory() as scratch:
        figures = measure(count, duration, Path(scratch))
    for name, figure in figures.items():
        print(f"{name:<36}{round(figure, 1):>8}")
    sys.exit(1 if figures["events lost"] else 0)
