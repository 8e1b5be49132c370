import json

import jsonschema
from hypothesis import given
from hypothesis import strategies as st

from edge.capture.frame import Frame
from edge.events.changes import describe
from edge.events.reporter import Reporter, View
from edge.messages import SCHEMA_FOLDER, schemas, timestamp
from edge.person import Person
from edge.settings import Settings
from tests.support.scene import LEVELS
from tests.support.truth import assert_whole

LABELS = st.fixed_dictionaries({k: st.sampled_from([*v, "unknown"]) for k, v in LEVELS.items()})
SCENES = st.lists(st.dictionaries(st.integers(1, 4), LABELS), min_size=1, max_size=12)


def person(number, labels, box=(0.111, 0.222, 0.333, 0.444)):
    return Person(number, box, labels, dict.fromkeys(labels, 0.987))


@given(SCENES)
def test_replaying_the_events_gives_each_frames_people(scenes):
    reporter, believed, events, ids = Reporter(Settings(), LEVELS), {}, [], {}
    for t, scene in enumerate([{1: dict.fromkeys(LEVELS, "unknown")}, *scenes]):
        ids = {slot: ids.get(slot, 10 * t + slot) for slot in scene}  # an id never returns
        report = reporter.report(View(Frame(t, t), [person(ids[s], scene[s]) for s in scene]))
        for event in report.events:
            assert event.type == "end" or believed.get(event.id) != event.model_extra
            believed[event.id] = None if event.type == "end" else event.model_extra
        assert {k: v for k, v in believed.items() if v} == {
            p.id: p.labels for p in report.view.people
        }
        assert {sum(counts.values()) for counts in report.state.labels.values()} == {len(scene)}
        events += report.events
    events += reporter.finish(report.view.frame).events
    assert_whole([json.loads(event.to_json()) for event in events])


@given(left=st.floats(0, 1), top=st.floats(0, 1))
def test_a_rounded_box_stays_in_the_frame(left, top):
    x, y, w, h = describe(person(1, {}, (left, top, 1 - left, 1 - top)))["box"]
    assert min(x, y, w, h) >= 0
    assert max(x + w, y + h) <= 1


def test_the_longest_event_fits_300_bytes():
    longest = {level: max(labels, key=len) for level, labels in LEVELS.items()}
    reporter = Reporter(Settings(camera="x" * 24), LEVELS)
    [event] = reporter.report(View(Frame(0, 2e9), [person(10**7 - 1, longest)])).events
    event.seq, event.type = 10**9 - 1, "update"
    assert len(event.to_json()) <= 300


def test_the_state_is_made_anew_only_on_change():
    reporter = Reporter(Settings(), LEVELS)
    first, same, blind = (
        reporter.report(View(Frame(0, 0), [], s)).state for s in ("ok", "ok", "blind")
    )
    assert same is first
    assert (first.people, blind.people, blind.labels) == (0, None, None)


def test_timestamps_are_utc_to_the_millisecond():
    assert timestamp(1799134924.12) == "2027-01-05T07:42:04.120Z"


def test_the_shipped_schemas_are_those_of_the_code():
    shipped = {path.stem: json.loads(path.read_text()) for path in SCHEMA_FOLDER.glob("*.json")}
    assert shipped == schemas(), "run: python -m edge.messages"
    for schema in shipped.values():
        jsonschema.Draft202012Validator.check_schema(schema)
