import pytest

from convert.data.labels import IGNORE, Mark
from convert.evaluation.footage import count_frame
from convert.evaluation.tally import Tally
from edge.person import Person
from edge.vision.box import Box


def said(x, posture, confidence):
    return Box(x, 50, 20, 60), Person(
        1, (0, 0, 0, 0), {"posture": posture}, {"posture": confidence}
    )


def test_found_right_and_average_precision_match_a_count_on_paper():
    tally = Tally({"posture": ["sitting", "standing"]})
    marks = [Mark(0, x, Box(x, 50, 20, 60), {"posture": "standing"}) for x in (100, 200, 300, 400)]
    marks.append(Mark(0, IGNORE, Box(600, 50, 100, 100), {}))
    seen = [said(102, "standing", 0.9), said(500, "standing", 0.8), said(200, "standing", 0.7)]
    count_frame(tally, marks, [*seen, said(300, "sitting", 0.9), said(600, "standing", 1)], True)
    assert tally.found("posture", "standing") == 3 / 4
    assert tally.right("posture", "standing") == 2 / 3
    assert tally.average_precision("posture", "standing") == pytest.approx((1 + 2 / 3) / 4)
    assert tally.false_boxes == 1
