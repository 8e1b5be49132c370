import pytest
from hypothesis import given
from hypothesis import strategies as st

from convert.data.cvat import read_cvat, write_cvat
from convert.data.labels import Mark, read_csv, write_csv
from edge.errors import BadInput
from edge.vision.box import Box

LEVELS = {"posture": ["sitting", "standing"], "gesture": ["nothing", "phoning"]}
CLEAN = "frame,id,x,y,w,h,posture,gesture\n0,1,10.5,20,30,80,standing,\n5,1,12,20,30,80,,phoning\n"


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "gate.csv").write_bytes(text.encode(encoding))
    return read_csv(tmp_path / "gate.csv", LEVELS)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        CLEAN.upper(),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\n\n,,,,,,,\n"),
        "Labels of the gate camera\n\n" + CLEAN,
        CLEAN.replace("standing,", '"standing",unknown'),
        CLEAN.replace("standing,", "standing"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, text):
    assert read(tmp_path, text) == [
        Mark(0, 1, Box(25.5, 60, 30, 80), {"posture": "standing"}),
        Mark(5, 1, Box(27, 60, 30, 80), {"gesture": "phoning"}),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("12", "twelve"), "line 3: x is 'twelve'"),
        (CLEAN.replace("12", "nan"), "line 3: x is 'nan'"),
        ("Title\n" + CLEAN.replace("standing", "stand"), "line 3: posture is 'stand', not one of"),
        (CLEAN.replace("5,1,12", "0,1,12"), "line 3: id 1 is in frame 0 twice"),
        (CLEAN.replace("30,80,,", "0,80,,"), "line 3: the box is 0 by 80"),
        (CLEAN.replace("5,1,12", "-5,1,12"), "line 3: frame and id"),
        (CLEAN.replace("phoning", "phoning,x"), "line 3: 9 cells under 8"),
        (CLEAN.replace("frame", "time"), "line 1: no header"),
        ("", "line 1: no header"),
    ],
)
def test_a_bad_file_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(BadInput, match=f"gate.csv, {message}"):
        read(tmp_path, text)


def test_utf16_is_named_as_the_cause(tmp_path):
    with pytest.raises(BadInput, match="not UTF-8"):
        read(tmp_path, CLEAN, "utf-16")


pixels = st.integers(1, 500)
boxes = st.builds(lambda x, y, w, h: Box.between(x, y, x + w, y + h), *[pixels] * 4)
labels = st.fixed_dictionaries({}, optional={k: st.sampled_from(v) for k, v in LEVELS.items()})


@given(st.lists(st.lists(st.tuples(boxes, labels), min_size=1, max_size=4), max_size=3))
def test_marks_survive_both_formats(tmp_path_factory, tracks):
    path = tmp_path_factory.mktemp("labels") / "gate"
    marks = [Mark(n, i, *mark) for i, track in enumerate(tracks) for n, mark in enumerate(track)]
    write_csv(path, marks, LEVELS)
    assert read_csv(path, LEVELS) == marks
    write_cvat(path, marks, LEVELS, frames=4)
    assert read_cvat(path, LEVELS) == marks


@pytest.mark.parametrize(
    ("inner", "message"),
    [
        ('<track label="car"/>', "line 2: the track's label is 'car'"),
        ('<image id="0"/>', "line 2: export it as"),
        ('<track label="person">\n<box frame="0" xtl="a"/></track>', "line 3: the box needs"),
        ("<track>", "line 3: mismatched tag"),
    ],
)
def test_bad_xml_is_named_with_its_line(tmp_path, inner, message):
    (tmp_path / "gate.xml").write_text(f"<annotations>\n{inner}\n</annotations>")
    with pytest.raises(BadInput, match=f"gate.xml, {message}"):
        read_cvat(tmp_path / "gate.xml", LEVELS)
