import math

from hypothesis import given
from hypothesis import strategies as st

from edge.actions.belief import Belief
from edge.actions.conflicts import Conflicts
from edge.inference.manifest import BUNDLED, Manifest

LEVELS = Manifest.load(BUNDLED).chosen(None)


class Judge:
    def __init__(self, levels=LEVELS):
        self.beliefs = {name: Belief(level, 0) for name, level in levels.items()}
        self.conflicts, self.t = Conflicts(levels), 0.0

    def hear(self, level, logits, height=300):
        if isinstance(logits, str):
            logits = [5.0 * (label == logits) for label in LEVELS[level].labels]
        self.t += 0.25
        self.beliefs[level].add(logits, height, self.t)
        self.conflicts.settle(level, self.beliefs)
        return self.beliefs[level].label


logits = st.floats(-12, 12)
readings = st.one_of(
    [
        st.tuples(st.just(name), st.tuples(*[logits] * len(level.labels)).map(list))
        for name, level in LEVELS.items()
    ]
)


@given(st.lists(readings, max_size=25))
def test_no_run_of_readings_gives_a_forbidden_pair_or_an_impossible_confidence(run):
    judge = Judge()
    for level, reading in run:
        judge.hear(level, reading)
        pair = judge.beliefs["posture"].label, judge.beliefs["locomotion"].label
        assert pair not in {
            ("sitting", "walking"),
            ("sitting", "running"),
            ("standing", "bicycling"),
        }
        assert all(0 <= belief.confidence <= 1 + 1e-9 for belief in judge.beliefs.values())


def test_the_surer_level_wins_a_conflict():
    judge = Judge()
    judge.hear("posture", [0, math.log(2)])
    assert judge.hear("locomotion", "bicycling") == "bicycling"
    assert judge.beliefs["posture"].label == "sitting"


def test_a_level_works_without_the_one_it_is_tied_to():
    assert Judge({"locomotion": LEVELS["locomotion"]}).hear("locomotion", "running") == "running"


def test_one_odd_reading_changes_nothing_and_a_lasting_change_shows_within_a_second():
    judge = Judge()
    said = [judge.hear("locomotion", label) for label in ["walking"] * 6 + ["running", "walking"]]
    assert set(said) == {"walking"}
    assert [judge.hear("locomotion", "stationary") for _ in range(4)][-1] == "stationary"


def test_an_alarm_needs_sustained_evidence():
    judge = Judge()
    said = [judge.hear("gesture", "smoking") for _ in range(10)]
    assert "smoking" not in said[:3]
    assert said[-1] == "smoking"


def test_doubt_between_alarms_raises_the_likelier_but_doubt_against_others_raises_none():
    for rival, outcome in (("smoking", "phoning"), ("others", "others")):
        judge, logits = Judge(), {"phoning": 5.0, rival: 4.5}
        reading = [logits.get(label, 0.0) for label in LEVELS["gesture"].labels]
        assert [judge.hear("gesture", reading) for _ in range(10)][-1] == outcome


def test_someone_too_small_to_tell_does_nothing_with_less_confidence():
    small, large = Judge(), Judge()
    for _ in range(12):
        assert small.hear("gesture", "phoning", height=60) == "nothing"
        large.hear("gesture", "nothing")
    assert small.beliefs["gesture"].confidence < large.beliefs["gesture"].confidence


def test_a_change_of_manner_hastens_a_reading_unless_someone_small_has_long_done_nothing():
    for label, height, hastened in (
        ("nothing", 60, False),
        ("others", 60, True),
        ("nothing", 300, True),
    ):
        judge = Judge()
        for _ in range(4):
            judge.hear("gesture", label, height)
        judge.beliefs["gesture"].unsettle()
        assert (judge.beliefs["gesture"].due_at < judge.t + 1) == hastened
