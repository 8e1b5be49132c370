"""A live stream through random faults: `python -m tests.soak [FAULTS] [SEED]`.

The real command runs on a real RTSP server and a real broker, with the scripted pipeline. A relay
before the broker cuts connections, and notes each event as the broker's acknowledgement passes.
"""

import json
import random
import select
import socket
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil

from tests.support.broker import Broker
from tests.support.cameras import RtspCamera
from tests.support.process import Product, eventually
from tests.support.scene import write_clip
from tests.support.truth import assert_whole, without_repeats

PUBLISH, PUBACK = 3, 4
KILL_MAY_LOSE = 2.0


def take_packets(buffer):
    """Removes each whole MQTT packet from the buffer, and yields its type and its body."""
    while ends := [i for i, byte in enumerate(buffer[1:5], 1) if byte < 128]:
        start = ends[0] + 1
        end = start + sum((byte & 127) << 7 * i for i, byte in enumerate(buffer[1:start]))
        if end > len(buffer):
            return
        yield buffer[0] >> 4, bytes(buffer[start:end])
        del buffer[:end]


class Relay:
    def __init__(self, broker):
        self.acknowledged, self._broker, self._cuts = [], broker, 0
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"mqtt://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self._cuts += 1

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while box := self._listener.accept()[0]:
                threading.Thread(target=self._carry, args=[box], daemon=True).start()

    def _carry(self, box):
        cuts, sent = self._cuts, {}
        with (
            suppress(OSError),
            box,
            socket.create_connection(("127.0.0.1", self._broker.port)) as broker,
        ):
            buffers = {box: bytearray(), broker: bytearray()}
            while True:
                for side in select.select([box, broker], [], [])[0]:
                    data = side.recv(65536)
                    if not data or cuts != self._cuts:  # a cut swallows what is under way
                        return
                    buffers[side] += data
                    for kind, body in take_packets(buffers[side]):
                        self._note(sent, kind, body, from_box=side is box)
                    (broker if side is box else box).sendall(data)

    def _note(self, sent, kind, body, from_box):
        if from_box and kind == PUBLISH:
            topic_end = 2 + int.from_bytes(body[:2], "big")
            if body[:topic_end].endswith(b"/events"):  # then an id, and no properties
                sent[body[topic_end : topic_end + 2]] = json.loads(body[topic_end + 3 :])
        elif not from_box and kind == PUBACK and body[:2] in sent:
            self.acknowledged.append(sent.pop(body[:2]))


class Site:
    def __init__(self, folder, stack):
        clip = write_clip(folder / "clip.avi")
        self.camera = stack.enter_context(closing(RtspCamera(folder / "camera", clip))).start()
        self.broker = stack.enter_context(closing(Broker(folder / "broker"))).start()
        self.relay = stack.enter_context(closing(Relay(self.broker)))
        self.folder, self.kills = folder, []
        (folder / "produced").touch()
        self._start_box()
        stack.callback(lambda: self.box.close())

    def _start_box(self):
        self.box = Product(
            *("run", self.camera.url, "--broker", self.relay.url),
            mqtt__spool_folder=self.folder,
            mqtt__keepalive=1,
            capture__timeout=2,
            env={"PRODUCED": self.folder / "produced"},
        )

    def produced(self):
        lines = (self.folder / "produced").read_text().split("\n")[:-1]
        return [
            (float(when), json.loads(event)) for when, event in (line.split() for line in lines)
        ]

    def settle(self):
        """Waits until an event made from now on has been acknowledged."""
        count = len(self.produced())
        _, event = eventually(lambda: self.produced()[count:])[0]
        eventually(lambda: event in self.relay.acknowledged)

    def usage(self):
        """The least of a few samples, which leaves out a connection that is just closing."""
        self.settle()
        box, samples = psutil.Process(self.box.popen.pid), []
        for _ in range(5):
            time.sleep(0.3)
            samples.append(
                (round(box.memory_info().rss / 2**20, 1), box.num_threads(), box.num_fds())
            )
        return tuple(map(min, zip(*samples, strict=True)))

    def broker_killed(self, wait):
        self.broker.close()
        wait()
        self.broker.start()

    def broker_frozen(self, wait):
        self.broker.process.freeze()
        wait()
        self.broker.process.thaw()

    def connection_cut(self, wait):
        self.relay.cut()
        wait()

    def camera_killed(self, wait):
        self.camera.close()
        wait()
        self.camera.start()

    def process_killed(self, wait):
        """In an outage, so that there is something to lose."""
        self.broker.process.freeze()
        wait()
        assert self.box.popen.poll() is None, self.box.err
        self.kills.append(time.monotonic())
        self.box.close()
        self._start_box()
        self.broker.process.thaw()


def inflict(site, faults, count, chance):
    order = [*faults, *chance.choices(faults, k=max(count - len(faults), 0))]
    chance.shuffle(order)
    for fault in order:
        print(fault.__name__, file=sys.stderr)
        fault(lambda: time.sleep(chance.uniform(0.2, 4.5)))
        if chance.random() < 0.5:  # otherwise the next fault strikes during the recovery
            site.settle()
    return Counter(fault.__name__ for fault in order)


def account(site):
    """Asserts that the broker acknowledged all that it should have, in order."""
    produced, acknowledged = site.produced(), without_repeats(site.relay.acknowledged)
    arrived = {(event["boot"], event["seq"]) for event in acknowledged}
    assert acknowledged == [e for _, e in produced if (e["boot"], e["seq"]) in arrived]
    lost = [when for when, e in produced if (e["boot"], e["seq"]) not in arrived]
    ages = [
        min((kill - when for kill in site.kills if kill > when - 0.1), default=1e9) for when in lost
    ]
    assert max(ages, default=0) <= KILL_MAY_LOSE, ages
    assert_whole([event for event in acknowledged if event["boot"] == acknowledged[-1]["boot"]])
    return {
        "events": len(produced),
        "repeats": len(site.relay.acknowledged) - len(acknowledged),
        "lost to kill -9": len(lost),
        "oldest lost, s": round(max(ages, default=0), 2),
    }


def soak(folder, count, seed):
    """The second half spares the process, so that a leak has time to show."""
    chance = random.Random(seed)
    with ExitStack() as stack:
        site = Site(folder, stack)
        outside = [site.broker_killed, site.broker_frozen, site.connection_cut, site.camera_killed]
        site.settle()
        faults = inflict(site, [*outside, site.process_killed], count // 2, chance)
        site.settle()
        site.broker_frozen(lambda: time.sleep(3))  # loads SQLite, which is no leak
        site.camera_killed(lambda: None)
        before = site.usage()
        faults += inflict(site, outside, count - count // 2, chance)
        after = site.usage()
        assert site.box.terminate() == 0, site.box.err
        usage = {"MiB, threads, descriptors": f"{before} then {after}"}
        assert after[0] <= before[0] + 3, usage
        assert after[1:] == before[1:], usage
        return {**faults, **account(site), **usage}


if __name__ == "__main__":
    given = [int(argument) for argument in sys.argv[1:]]
    count, seed = [*given, *[200, random.randrange(10**6)][len(given) :]]
    print(f"{count} faults, seed {seed}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for name, value in soak(Path(folder), count, seed).items():
            print(f"{name:<28}{value}")
