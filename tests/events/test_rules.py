import json
import re
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.capture.frame import Frame
from edge.config import load_settings
from edge.errors import BadInput
from edge.events.reporter import Reporter, View
from edge.person import Person
from edge.site import Rule
from tests.support.scene import LEVELS

PLACES = {
    "zones": {"door": {"polygon": [[0.1, 0.5], [0.4, 0.5], [0.4, 1.0], [0.1, 1.0]]}},
    "lines": {"gate": {"points": [[0.7, 1.0], [0.7, 0.5]], "direction": "right"}},
}
INSIDE, OUTSIDE = 0.3, 0.6


def at(x, number=1, y=0.8, **labels):
    """Someone whose feet are there."""
    labels = {"posture": "standing", "locomotion": "stationary", "gesture": "nothing"} | labels
    return Person(number, (x - 0.05, y - 0.3, 0.1, 0.3), labels, {})


class Site:
    def __init__(self, **rule):
        self.reporter = Reporter(load_settings(flags=PLACES | {"rules": {"r": rule}}), LEVELS)
        self.t, self.reports = 0, []

    def sees(self, *people, seconds=0.5, **view):
        for _ in range(round(2 * seconds)):
            frame = Frame(self.t, self.t, 0, np.empty((9, 9, 3)))
            self.reports.append(self.reporter.report(View(frame, list(people), **view)))
            self.t += 0.5
        return self

    @property
    def alerts(self):
        return [(r.view.frame.t, a.type, a.id) for r in self.reports for a in r.alerts]


def test_loitering_starts_on_time_and_ends_once():
    site = Site(zone="door", locomotion="stationary", min_seconds=60)
    site.sees(at(OUTSIDE), seconds=1).sees(at(INSIDE), seconds=70)
    [start] = [alert for report in site.reports for alert in report.alerts]
    state = site.reports[-1].state
    assert ([a.alert for a in state.alerts], state.zones) == ([start.alert], {"door": 1})
    site.sees(at(OUTSIDE), seconds=10)
    assert site.alerts == [(61, "start", 1), (74.5, "end", 1)]
    assert {alert.alert for report in site.reports for alert in report.alerts} == {start.alert}
    assert site.reports[-1].state.alerts == []
    zones = [json.loads(e.to_json())["zones"] for report in site.reports for e in report.events]
    assert zones == [[], ["door"], []]


@pytest.mark.parametrize(
    ("gap", "number"),
    [
        ([], 2),
        ([at(INSIDE, gesture="unknown")], 1),
        ([at(INSIDE, gesture="smoking"), at(0.32, 2)], 2),
    ],
    ids=["occlusion and a new id", "label gap", "ids that overlap"],
)
def test_the_timer_survives(gap, number):
    site = Site(zone="door", gesture=["smoking", "phoning"], min_seconds=10).sees(at(OUTSIDE))
    site.sees(at(INSIDE, gesture="smoking"), seconds=5).sees(*gap, seconds=3 if len(gap) < 2 else 1)
    site.sees(at(0.32, number, gesture="smoking"), seconds=9)
    assert site.alerts == [(10.5, "start", number)]


def test_the_timer_is_not_passed_to_a_bystander_or_kept_through_a_long_gap():
    site = Site(zone="door", min_seconds=10).sees(at(OUTSIDE), at(0.9, 2))
    site.sees(at(INSIDE), at(0.9, 2), seconds=8).sees(at(INSIDE, 2), seconds=8)
    site.sees(seconds=4).sees(at(0.2, 3)).sees(at(INSIDE, 3), seconds=8)
    assert site.alerts == []


def test_what_never_moved_raises_nothing_even_under_many_ids():
    site = Site(zone="door")
    for number in range(1, 9):
        site.sees(at(INSIDE + 0.06 * (number % 2), number)).sees(
            at(INSIDE + 0.06 * (number % 2) + 0.01, number)
        )
    assert site.alerts == []


@given(st.lists(st.floats(-0.014, 0.014), min_size=5, max_size=30))
def test_the_edge_of_a_zone_does_not_flicker(jitter):
    site = Site().sees(at(INSIDE))
    for dx in jitter:
        site.sees(at(0.4 + dx))
    assert [event.type for report in site.reports for event in report.events] == ["new"]


def test_feet_on_the_frames_edge_are_inside():
    assert Site().sees(at(INSIDE, y=1.0)).reports[0].state.zones == {"door": 1}


@pytest.mark.parametrize(
    ("path", "y", "count"),
    [
        ([0.6, 0.69, 0.71, 0.69, 0.71, 0.8], 0.8, 1),
        ([0.6, 0.69, 0.71, 0.69, 0.6], 0.8, 0),
        ([0.8, 0.6], 0.8, 0),
        ([0.6, 0.8], 0.4, 0),
    ],
    ids=["crosses", "turns back", "the other way", "past its end"],
)
def test_a_line_counts_clear_crossings_in_its_direction(path, y, count):
    site = Site(line="gate")
    for x in path:
        site.sees(at(x, y=y))
    assert [kind for _, kind, _ in site.sees(seconds=5).alerts] == ["start", "end"] * count


def test_a_count_makes_one_alert_for_the_group():
    site = Site(zone="door", min_count=2).sees(at(OUTSIDE), at(0.9, 2))
    site.sees(at(INSIDE), at(0.9, 2)).sees(at(INSIDE), at(0.2, 2), seconds=2)
    assert site.sees(at(INSIDE), seconds=5).alerts == [(1, "start", 1), (6.5, "end", 1)]


def test_a_cooldown_holds_back_the_next_start():
    site = Site(zone="door", cooldown=20).sees(at(OUTSIDE), at(0.9, 2))
    assert site.sees(at(INSIDE), at(0.2, 2), seconds=30).alerts == [
        (0.5, "start", 1),
        (20.5, "start", 2),
    ]


@pytest.mark.parametrize(
    ("moment", "armed"),
    [
        ("08 21:59", False),
        ("08 22:00", True),
        ("09 05:59", True),
        ("09 06:00", False),
        ("08 05:00", False),
    ],
)
def test_a_night_belongs_to_the_day_it_begins(moment, armed):
    friday_night = Rule(days=["fri"], hours="22:00-6:00")
    assert friday_night.is_armed(datetime.fromisoformat(f"2027-01-{moment}")) == armed


def test_a_rule_is_silent_on_other_days():
    assert (
        Site(days=["sun"]).sees(at(OUTSIDE)).sees(at(INSIDE)).alerts == []
    )  # 1970 began on a Thursday


def test_a_camera_fault_is_an_alert_and_the_end_of_a_run_closes_it():
    site = Site().sees(seconds=3, camera_state="down", fault="down")
    [start], last = site.reports[0].alerts, site.reporter.finish(Frame(3, 3))
    assert (site.alerts, start.rule, start.reason) == ([(0, "start", None)], "camera", "down")
    assert ([(a.type, a.alert) for a in last.alerts], last.state.alerts) == (
        [("end", start.alert)],
        [],
    )


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"zone": "dor"}, "rules.r: no zone 'dor' (defined: door)"),
        ({"line": "door"}, "no line 'door'"),
        ({"gesture": "smokin"}, "'smokin' is not one of nothing, texting, smoking"),
        ({"gesture": []}, "is not one of"),
        ({"min_secs": 5}, "did you mean min_seconds?"),
        ({"activity": "boxing"}, "nor a level that is on"),
        ({"hours": "22-6"}, "should look like"),
        ({"days": ["monday"]}, "'mon'"),
        ({"line": "gate", "min_seconds": 5}, "drop min_seconds"),
    ],
)
def test_a_bad_rule_is_refused_at_the_start(rule, message):
    with pytest.raises(BadInput, match=re.escape(message)):
        Site(**rule)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"zones": {"a/b": PLACES["zones"]["door"]}}, "is not 1 to 24"),
        ({"zones": {"a": {"polygon": [[0, 0], [640, 0], [0, 480]]}}}, "less than or equal to 1"),
        ({"zones": {"a": {"polygon": [[0, 0], [0.5, 0.5], [1, 1]]}}}, "on one line"),
        ({"zones": {"a": {"poligon": []}}}, "did you mean zones.NAME.polygon"),
        ({"rules": {"camera": {}}}, "the camera's own"),
    ],
)
def test_a_bad_place_is_refused(settings, message):
    with pytest.raises(BadInput, match=message):
        load_settings(flags=settings)
