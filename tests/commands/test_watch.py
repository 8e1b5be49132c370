import json
import os
import pty

from hypothesis import given
from hypothesis import strategies as st

from edge import fleet
from edge.commands.watch import _json_line, _line
from tests.support.process import eventually, free_port
from tests.support.truth import CLIP_STORY, story

EVENTS = "actionedge/gate/events"
JUNK = [b"\xff\x00", b"[" * 50_000, b"null", b'{"seq":NaN}', b"\x1b]0;title\x07", bytes(100_000)]


def event(seq, boot="0000000a", **fields):
    heading = {"v": 1, "camera": "gate", "boot": boot, "ts": "2027-01-05T07:42:04.120Z"}
    body = {"seq": seq, "type": "new", "id": 1, "box": [0, 0, 1, 1], "confidence": {}}
    return json.dumps(heading | body | fields).encode()


def watching(start, broker, *arguments, **options):
    watch = start("watch", "--broker", broker.url, *arguments, **options)
    eventually(lambda: "watching" in watch.err)
    return watch


def test_json_gives_a_real_runs_messages(start, broker, clip):
    watch = watching(start, broker, "--json")
    assert start("run", clip, camera="gate", mqtt__url=broker.url).wait() == 0
    eventually(lambda: {"camera": "gate", "topic": "status", "payload": "offline"} in watch.lines)
    assert watch.terminate() == 0
    assert story(line["payload"] for line in watch.lines if line["topic"] == "events") == CLIP_STORY
    assert {key for line in watch.lines for key in line} == {"camera", "topic", "payload"}


def test_gaps_are_flagged_and_hostile_payloads_are_harmless(start, broker, reader):
    watch = watching(start, broker)
    for payload in (*JUNK, event(0, gesture="\x1b[2J\x9b\u202e\n"), event(4), event(4)):
        reader.publish(EVENTS, payload)
    eventually(lambda: "repeat of" in watch.out)
    assert watch.out.count("malformed") == len(JUNK)
    assert "GAP of 3" in watch.out
    assert watch.out.replace("\n", "").isprintable()
    assert len(watch.out.splitlines()) == len(JUNK) + 3


def test_a_terminal_gets_a_table(start, broker, reader, clip):
    assert start("run", clip, camera="yard", mqtt__url=broker.url).wait() == 0
    reader.publish("actionedge/gate/status", "online", retain=True)
    (screen, terminal), shown = pty.openpty(), bytearray()
    watching(start, broker, stdout=terminal, env={"COLUMNS": 100, "LINES": 24})
    eventually(lambda: shown.extend(os.read(screen, 4096)) or b"1 of 2 boxes online" in shown)
    eventually(lambda: shown.extend(os.read(screen, 4096)) or b"offline  -" in shown)
    os.close(screen)
    os.close(terminal)


def test_an_absent_broker_fails(start):
    watch = start("watch", "--broker", f"mqtt://127.0.0.1:{free_port()}")
    assert watch.wait() == 1
    assert "refused the connection" in watch.err


def test_each_boot_is_followed_apart():
    boxes = fleet.Fleet()
    heard = [(7, "0000000a"), (0, "0000000b"), (8, "0000000a"), (2, "0000000b")]
    assert [boxes.hear(EVENTS, event(*each)).gap for each in heard] == [0, 0, 0, 1]


def test_the_number_of_boxes_is_bounded(monkeypatch):
    monkeypatch.setattr(fleet, "MAX_BOXES", 3)
    boxes = fleet.Fleet()
    for name in "abcad":
        boxes.hear(f"actionedge/{name}/status", b"online")
    assert list(boxes.boxes) == ["c", "a", "d"]


JSON = st.recursive(st.none() | st.floats() | st.integers() | st.text(), st.lists, max_leaves=4)


@given(key=st.sampled_from(["seq", "id", "ts", "box", "type", "posture", "confidence"]), value=JSON)
def test_any_value_in_any_field_can_be_shown(key, value):
    news = fleet.Fleet().hear(EVENTS, event(**{"seq": 0, key: value}))
    assert _line(news).startswith("gate")
    assert json.loads(_json_line(news))["topic"] == "events"
