"""One run with a zone, a line and rules, as each kind of reader sees it."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import cv2
import jinja2
import jsonschema
import numpy as np
import pytest

from bench import fleet
from edge.messages import SCHEMA_FOLDER
from tests.support.broker import Broker, Reader
from tests.support.cameras import MjpegCamera
from tests.support.needs import ROOT, program
from tests.support.process import Process, eventually
from tests.support.scene import picture, write_clip

SITE = """
camera = "gate"
zones.door.polygon = [[0.3, 0.5], [0.6, 0.5], [0.6, 1], [0.3, 1]]
lines.fence.points = [[0.7, 0], [0.7, 1]]

[rules.calling]
gesture = "phoning"
snapshot = true

[rules.climbing]
line = "fence"

[mqtt]
onvif = true
home_assistant = true
username = "gate"
password = "a"
"""
USERS = {"gate": "a", "vms": "b", "test": "c"}
ACL = (ROOT / "deploy/mosquitto/acl").read_text() + "\nuser test\ntopic #\n"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    (path := tmp_path_factory.mktemp("site") / "site.toml").write_text(SITE)
    return path


@pytest.fixture
def broker(own, tmp_path):
    return own(Broker(tmp_path / "broker", users=USERS, acl=ACL)).start()


@pytest.fixture
def reader(own, broker):
    return own(Reader(broker, login=("test", "c")))


@pytest.fixture
def run(start, site, broker, reader, tmp_path):
    def run(**settings):
        clip = write_clip(tmp_path / "one.avi", frames=17)
        box = start("run", clip, "--config", site, "--broker", broker.url, **settings)
        assert box.wait() == 0
        assert "refused" not in box.err
        eventually(lambda: "offline" in reader.on("status"))

    return run


def test_alerts_match_their_schema_and_bring_a_picture_only_if_asked(run, reader):
    run()
    alerts = reader.on("alerts")
    assert [(a["seq"], a["type"], a["rule"], a["id"]) for a in alerts] == [
        (0, "start", "calling", 1),
        (1, "start", "climbing", 1),
        (2, "end", "calling", 1),
        (3, "end", "climbing", 1),
    ]
    for kind in ("alerts", "events", "state"):
        for payload in reader.on(kind):
            jsonschema.validate(payload, json.loads((SCHEMA_FOLDER / f"{kind}.json").read_text()))
    [snapshot] = [message for message in reader.heard if "/snapshots/" in message.topic]
    assert snapshot.topic == f"actionedge/gate/snapshots/{alerts[0]['alert']}"
    assert cv2.imdecode(np.frombuffer(snapshot.payload, np.uint8), 1).shape == (320, 480, 3)


def test_a_masked_figure_is_not_seen(start, clip, tmp_path):
    (config := tmp_path / "a.toml").write_text(
        "masks.left.polygon = [[0,0], [0.7,0], [0.7,1], [0,1]]"
    )
    box = start("run", clip, "--config", config)
    assert box.wait() == 0
    assert min(event["box"][0] for event in box.lines) >= 0.7


def test_onvif_events_and_metadata(run, reader, own, broker):
    run()
    [crossed] = reader.on("onvif-ej/RuleEngine/LineDetector/Crossed/&gate/fence")
    assert crossed.pop("UtcTime").endswith("Z")
    assert crossed == {
        "Source": {"VideoSource": "gate", "Rule": "fence"},
        "Data": {"ObjectId": "1"},
    }
    frames = [message["Frame"][0] for message in reader.on("onvif-mj/VideoAnalytics/gate/people")]
    first, last = (frames[i]["Object"][0]["Appearance"] for i in (0, -2))
    box = {"@left": -0.8, "@top": 0.5, "@right": -0.55, "@bottom": -0.5}
    assert first["Shape"]["BoundingBox"] == pytest.approx(box, abs=0.02)
    behaviour = {"UsingMobile": "Other", "Activity": "Walking", "ae:gesture": "phoning"}
    assert behaviour.items() <= last["HumanBody"]["Behaviour"].items()
    assert frames[-1]["ObjectTree"] == {"Delete": [{"@ObjectId": 1}]}
    late = own(Reader(broker, login=("vms", "b")))
    late.newest(
        "onvif-ej/RuleEngine/ae:Alert/&gate/calling", Data={"ObjectId": "", "ae:IsActive": False}
    )


def test_a_live_box_in_onvif_and_home_assistant(start, own, site, broker, reader):
    camera = own(MjpegCamera(lambda i: picture(i, left=lambda _: 0.52 if i % 10 else 0.3)))
    start("run", camera.url, "--config", site, "--broker", broker.url, capture__timeout=2)
    inside = "onvif-ej/RuleEngine/FieldDetector/ObjectsInside/&gate/door"
    reader.newest(inside, Data={"ObjectId": "1", "IsInside": True})

    def configs():
        topic = "homeassistant/device/actionedge_gate/config"
        return [json.loads(m.payload) for m in reader.heard if m.topic == topic]

    def shown():
        config, values = configs()[0], {}
        for key, entity in config["components"].items():
            kind = (config | entity)["state_topic"].rpartition("/")[2]
            template = jinja2.Template(entity["value_template"], undefined=jinja2.StrictUndefined)
            values[key] = template.render(value_json=reader.newest(kind))
        return values.items()

    seeing = {"occupancy": "ON", "people": "1", "zone_door": "1", "label_gesture_phoning": "1"}
    eventually(lambda: (seeing | {"rule_calling": "ON", "rule_climbing": "OFF"}).items() <= shown())
    camera.draw = lambda _: None
    eventually(
        lambda: (dict.fromkeys(seeing, "None") | {"camera_state": "down"}).items() <= shown()
    )
    eventually(lambda: [m for m in reader.heard if m.topic.endswith(inside)][-1].payload == b"")
    sent = len(configs())
    reader.publish("homeassistant/status", "online")
    eventually(lambda: len(configs()) > sent)


def test_the_acl_keeps_a_box_out_of_anothers_topics(start, site, broker, clip):
    check = start("check", clip, "--config", site, "--broker", broker.url, "--camera", "yard")
    assert check.wait() == 1
    assert "refused the topic actionedge/yard/" in check.err


def test_check_sends_a_test_alert_and_warns_of_small_people(start, site, broker, reader, tmp_path):
    small = write_clip(tmp_path / "small.avi", draw=lambda i: picture(i, (96, 64)))
    check = start("check", small, "--config", site, "--broker", broker.url, "--test-alert")
    assert check.wait() == 0
    assert "pixels tall, and they are 32" in check.out
    reader.newest("alerts", type="end", test=True, rule="test")


def test_the_forwarder_posts_each_start_once_through_an_outage(own, broker, reader, run):
    posts = []

    class Vms(BaseHTTPRequestHandler):
        def do_POST(self):
            posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(503 if len(posts) == 1 else 204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Vms) as vms:
        threading.Thread(target=vms.serve_forever, daemon=True).start()
        env = {"MQTT_HOST": "127.0.0.1", "MQTT_PORT": broker.port, "MQTT_USER": "vms"}
        env |= {"MQTT_PASSWORD": "b", "VMS_URL": f"http://127.0.0.1:{vms.server_port}"}
        forwarder = own(
            Process(sys.executable, "deploy/forward_alerts.py", env=env | {"no_proxy": "*"})
        )
        eventually(
            lambda: reader.publish("actionedge/x/alerts", "[]") or "not an alert" in forwarder.err
        )
        run()
        first = reader.on("alerts")[0]
        for alert in (first, first | {"alert": "another", "rule": "last"}):
            reader.publish("actionedge/gate/alerts", json.dumps(alert))
        eventually(lambda: len(posts) >= 4)
        vms.shutdown()
    assert [post["caption"] for post in posts] == ["calling", "calling", "climbing", "last"]


def test_a_small_fleet_loses_nothing_over_a_restart(tmp_path, monkeypatch):
    program("mosquitto")
    monkeypatch.setattr(fleet, "OUTAGE", 2)
    figures = fleet.measure(cameras=10, seconds=10, folder=tmp_path)
    assert (figures["events"], figures["events lost"], figures["cameras that came back"]) == (
        20,
        0,
        10,
    )
