"""A site's own training, as its user goes through it."""

import json
import shutil
from collections import Counter
from threading import Event

import pytest

from convert.__main__ import main
from convert.data.labels import read_csv, write_csv
from convert.data.sample import read_sample
from convert.evaluation.stills import int8_net, score_stills
from edge.capture.sources import DEMO_CLIP
from edge.cli import execute
from edge.inference.manifest import BUNDLED, Manifest

LABELS = Manifest.load(BUNDLED).labels


@pytest.fixture
def video(tmp_path):
    (tmp_path / "site").mkdir()
    return shutil.copy(DEMO_CLIP, tmp_path / "site/yard.mp4")


def test_a_site_adds_a_label_and_a_level_and_keeps_what_it_lacks(video, tmp_path):
    assert main(["label", str(video)]) == 0
    marks = read_csv(video.with_suffix(".csv"), LABELS)
    for mark in marks:
        guard = mark.box.x > 500 and mark.box.y > 200
        mark.labels["role"] = "guard" if guard else "visitor"
        mark.labels["gesture"] = "radio" if guard else ""
    write_csv(video.with_suffix(".csv"), marks, LABELS | {"role": []})
    out, frames = tmp_path / "tuned", tmp_path / "frames.jsonl"
    additions = ["--add", "role=guard,visitor", "--add", "gesture=radio"]
    assert main(["tune", str(video.parent), "--out", str(out), "--steps", "80", *additions]) == 0
    assert (out / "report/after-role.png").exists()

    assert execute(["run", str(video), "--models", str(out), "--frames", str(frames)], Event()) == 0
    people = [
        p for line in frames.read_text().splitlines()[225:] for p in json.loads(line)["people"]
    ]
    right = Counter(
        (p["role"] == "guard")
        == (p["gesture"] == "radio")
        == (p["box"][0] > 0.75 and p["box"][1] > 0.35)
        for p in people
    )
    assert right[True] > 0.9 * right.total() > 100
    before, after = (
        score_stills(read_sample("agreement"), "gesture", level, int8_net(level, folder))
        for folder in (BUNDLED, out)
        for level in [Manifest.load(folder).levels["gesture"]]
    )
    assert after.right("gesture", "smoking") > before.right("gesture", "smoking") - 0.2


def test_corrections_are_never_overwritten(video, capsys):
    assert main(["label", str(video), "--cvat"]) == 0
    assert json.loads(video.with_name("cvat-labels.json").read_text())[0]["name"] == "person"
    video.with_suffix(".xml").write_text("corrected")
    assert main(["label", str(video), "--cvat"]) == 2
    assert "may hold your corrections" in capsys.readouterr().err
    assert video.with_suffix(".xml").read_text() == "corrected"


@pytest.mark.parametrize(
    ("rows", "extra", "message"),
    [
        ("3,1,5,5,20,60,flying", [], "yard.csv, line 2: posture is 'flying'"),
        ("900,1,5,5,20,60,", [], "has 300 frames, but its labels name frame 900"),
        ("", [], "no video with labelled people"),
        ("3,1,5,5,20,60,", ["--add", "hat=on,off"], "nobody has hat = on"),
        ("3,1,5,5,20,60,", ["--add", "hat"], "cannot add 'hat'"),
    ],
)
def test_a_faulty_site_gets_one_line_and_no_models(video, tmp_path, capsys, rows, extra, message):
    video.with_suffix(".csv").write_text(f"frame,id,x,y,w,h,posture\n{rows}")
    assert main(["tune", str(video.parent), "--out", str(tmp_path / "tuned"), *extra]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "tuned").exists()
