import json

import jsonschema
import pytest

from edge.messages import SCHEMA_FOLDER
from edge.outputs.mqtt.publisher import Publisher
from edge.settings import MqttSettings
from tests.support.broker import Broker, Reader
from tests.support.cameras import MjpegCamera
from tests.support.process import PATIENCE, eventually
from tests.support.scene import picture
from tests.support.truth import CLIP_STORY, assert_whole, story, without_repeats


@pytest.fixture
def publisher():
    made = []

    def make(broker, boot="0000000a", **settings):
        made.append(Publisher(MqttSettings(url=broker.url, **settings), "gate", boot))
        return made[-1]

    yield make
    for each in made:
        if each._thread.is_alive():
            each.close()


def events_at(reader, count):
    return eventually(lambda: (e := without_repeats(reader.on("events")))[count - 1 :] and e)


def send_events(publisher, numbers):
    for seq in numbers:
        publisher.send("actionedge/gate/events", json.dumps({"boot": "a", "seq": seq}))


@pytest.mark.parametrize("version", ["5", "3.1.1"])
def test_a_file_reaches_the_broker_as_the_contract_says(
    start, own, broker, reader, clip, tmp_path, version
):
    run = start("run", clip, "--broker", broker.url, "--camera", "gate", mqtt__version=version)
    assert (run.wait(), run.out) == (0, "")
    eventually(lambda: reader.on("status") == ["online", "offline"])
    assert story(reader.on("events")) == CLIP_STORY
    for kind, qos in {"status": 1, "events": 1, "state": 1, "health": 0}.items():
        assert {m.qos for m in reader.heard if m.topic.endswith(kind)} == {qos}
        for payload in reader.on(kind):
            jsonschema.validate(payload, json.loads((SCHEMA_FOLDER / f"{kind}.json").read_text()))
    late = own(Reader(broker))
    assert late.newest("state")["people"] == 0
    eventually(lambda: late.on("status") == ["offline"])
    assert len(late.heard) == 2
    assert not (tmp_path / "state").exists()  # no spool while all is well


def test_no_event_is_dropped_for_going_fast(publisher, own, tmp_path, monkeypatch):
    monkeypatch.setattr("edge.outputs.mqtt.outbox.MAX_IN_MEMORY", 300)
    roomy = own(Broker(tmp_path / "roomy", "max_queued_messages 0")).start()
    reader, sender = own(Reader(roomy)), publisher(roomy)
    send_events(sender, range(2000))
    sender.drain(lambda waited: waited < PATIENCE)
    assert (sender.backlog, sender.dropped) == (0, 0)
    eventually(lambda: len(reader.on("events")) >= 2000)
    assert [event["seq"] for event in reader.on("events")] == list(range(2000))


def test_undelivered_events_fail_a_file_and_go_with_the_next_run(start, own, clip, tmp_path):
    broker = own(Broker(tmp_path / "broker"))
    first = start("run", clip, camera="gate", mqtt__url=broker.url)
    assert first.wait() == 1
    assert "6 undelivered messages wait in the spool" in first.err.splitlines()[-1]
    assert "refused the connection" in first.err.splitlines()[-1]
    reader = own(Reader(broker.start()))
    assert start("run", clip, camera="gate", mqtt__url=broker.url).wait() == 0
    events = events_at(reader, 12)
    assert story(events) == CLIP_STORY * 2
    assert events[5]["ts"] < events[6]["ts"]
    assert list((tmp_path / "state/actionedge").iterdir()) == []


def test_a_frozen_broker_delays_events_but_loses_none(publisher, broker, own):
    reader, sender = own(Reader(broker, session="vms")), publisher(broker, keepalive=1)
    eventually(lambda: sender.connections)
    broker.process.freeze()
    send_events(sender, range(100))
    eventually(lambda: "does not answer" in sender.problem)
    broker.process.thaw()
    assert [event["seq"] for event in events_at(reader, 100)] == list(range(100))
    eventually(lambda: reader.on("status")[-1] == "online")


def test_sigterm_does_not_wait_for_a_frozen_broker(start, own, broker, reader, tmp_path):
    camera = own(MjpegCamera(lambda i: picture(i, left=lambda _: 0.2)))
    run = start("run", camera.url, camera="gate", mqtt__url=broker.url, mqtt__keepalive=600)
    reader.newest("events", type="new")
    broker.process.freeze()
    assert run.terminate() == 0
    assert "1 undelivered messages wait in the spool" in run.err
    broker.process.thaw()
    eventually(lambda: reader.on("status")[-1] == "offline")


def test_the_newest_state_is_back_after_a_broker_restart(publisher, broker, own):
    sender = publisher(broker)
    sender.retain("actionedge/gate/state", '{"people":1}')
    eventually(lambda: sender.connections)
    broker.close()
    sender.retain("actionedge/gate/state", '{"people":2}')
    eventually(lambda: sender.problem)
    reader = own(Reader(broker.start()))
    reader.newest("state", people=2)
    assert {state["people"] for state in reader.on("state")} == {2}
    assert reader.on("status")[-1] == "online"


def test_a_crash_shows_as_offline_and_then_a_new_boot(start, own, broker, reader):
    camera = own(MjpegCamera(lambda i: picture(i, left=lambda _: 0.2)))
    first = start("run", camera.url, camera="gate", mqtt__url=broker.url)
    old = reader.newest("state", people=1)["boot"]
    first.kill()
    eventually(lambda: reader.on("status")[-1] == "offline")
    start("run", camera.url, camera="gate", mqtt__url=broker.url)
    eventually(lambda: reader.newest("state")["boot"] != old)


def test_namesakes_are_reported_and_both_stay_connected(start, own, broker, reader):
    camera = own(MjpegCamera())
    settings = {"camera": "gate", "mqtt__url": broker.url, "mqtt__health_interval": 0.2}
    twins = [start("run", camera.url, **settings) for _ in range(2)]
    eventually(lambda: len({h["boot"] for h in reader.on("health") if h["name_conflict"]}) == 2)
    assert twins[0].terminate() == 0
    eventually(
        lambda: "offline" in reader.on("status")[:-1] and reader.on("status")[-1] == "online"
    )
    for twin in twins:
        assert twin.err.count("also named gate") == twin.err.count("connected to") == 1


def test_a_refused_topic_fails_a_file(start, own, clip, tmp_path):
    acl = (
        "topic actionedge/gate/status\ntopic actionedge/gate/state\ntopic actionedge/gate/health\n"
    )
    broker = own(Broker(tmp_path / "broker", acl=acl)).start()
    run = start("run", clip, camera="gate", mqtt__url=broker.url)
    assert run.wait() == 1
    assert "6 messages were dropped" in run.err.splitlines()[-1]
    assert "refused the topic actionedge/gate/events" in run.err.splitlines()[-1]


def test_health_tells_of_shed_work_and_of_the_backlog(start, own, broker, reader):
    settings = {"camera": "gate", "mqtt__url": broker.url, "mqtt__health_interval": 0.5}
    start("run", own(MjpegCamera()).url, budget=1e-9, **settings)
    health = reader.newest("health", shed=1, backlog=0, dropped_events=0, camera_state="ok")
    assert min(health["fps"], health["memory_mb"]) > 0


def test_a_clock_that_jumps_by_years_disturbs_nothing(start, own, broker, reader, tmp_path):
    (offset := tmp_path / "offset").symlink_to("0")
    env = {"CLOCK_OFFSET": offset}
    run = start("run", own(MjpegCamera()).url, camera="gate", mqtt__url=broker.url, env=env)
    for jump in ("3e8", "-1.7e9", None):
        year = reader.newest("events")["ts"][:4]
        if jump:
            (tmp_path / "next").symlink_to(jump)
            (tmp_path / "next").rename(offset)
            eventually(lambda year=year: reader.newest("events")["ts"][:4] != year)
    assert run.terminate() == 0, run.err
    eventually(lambda: reader.on("status")[-1] == "offline")
    assert_whole(reader.on("events"))
    assert run.err.count("the camera is") == run.err.count("connected to") == 1
