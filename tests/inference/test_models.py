import json
import shutil

import numpy as np
import pytest

from edge.errors import BadInput, Failure
from edge.inference.features import reader_for
from edge.inference.interpreter import load
from edge.inference.manifest import BUNDLED, Manifest, View
from edge.options import PipelineOptions
from edge.pipeline import Pipeline
from edge.vision.box import Box
from edge.vision.scene import Scene

MANIFEST = Manifest.load(BUNDLED)


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUNDLED, tmp_path / "models", ignore=shutil.ignore_patterns("float"))


def edited(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return PipelineOptions(models=folder)


@pytest.mark.parametrize(
    "model", [MANIFEST.verifier, *MANIFEST.levels.values()], ids=lambda m: m.file
)
def test_each_model_is_integer_throughout(model):
    types = {tensor["dtype"] for tensor in load(model.read(BUNDLED)).get_tensor_details()}
    assert types == {np.int8, np.int32}


@pytest.mark.parametrize("name", ["verifier.tflite", "gesture.tflite", "hog.npy"])
def test_a_model_that_differs_from_its_manifest_is_refused(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-1] + b"?")
    with pytest.raises(BadInput, match=f"{name} does not match the checksum"):
        Pipeline(PipelineOptions(models=folder))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m["levels"]["posture"]["labels"].append("lying"), "other inputs or outputs"),
        (lambda m: m["verifier"]["view"].update(size=[32, 32]), "other inputs or outputs"),
        (lambda m: m["levels"].pop("posture"), "posture = standing, which does not exist"),
        (lambda m: m["levels"].update(id=m["levels"]["posture"]), "is taken"),
        (lambda m: m["hog"].update(file="../hog.npy"), "hog: file"),
        (lambda m: m["hog"].update(file="gone.npy"), "cannot read the model"),
        (lambda m: m.update(version=2), "version"),
    ],
)
def test_a_wrong_manifest_gets_one_line(folder, change, message):
    with pytest.raises(BadInput, match=message) as raised:
        Pipeline(edited(folder, change))
    assert "\n" not in str(raised.value)


def test_a_manifest_saved_on_windows_opens(folder):
    path = folder / "manifest.json"
    path.write_text(path.read_text(), "utf-8-sig", newline="\r\n")
    assert Manifest.load(folder) == MANIFEST


def test_the_known_outputs_hold_and_a_wrong_one_is_noticed(folder):
    Pipeline().check_models()
    options = edited(folder, lambda m: m["verifier"].update(known_output=[127, -128] * 2 + [127]))
    with pytest.raises(Failure, match="verifier"):
        Pipeline(options).check_models()


def test_an_unknown_level_is_refused_with_those_that_exist():
    with pytest.raises(BadInput, match="posture, locomotion, gesture"):
        Pipeline(PipelineOptions(levels=["mood"]))


def test_gesturenet_reads_the_weighted_average_image():
    scene = Scene.merged(np.full((200, 200, 3), (7, 200, 100), np.uint8))
    window = reader_for(MANIFEST.levels["gesture"].view).read(scene, Box(100, 100, 40, 100))
    assert window.dtype == np.uint8
    assert (window[..., 1] == 0.6 * 200 + 0.4 * 100).all()


def test_a_window_without_a_speed_plane_needs_no_speed():
    scene, box = Scene.merged(np.full((200, 200, 3), 90, np.uint8)), Box(100, 100, 40, 100)
    reader = reader_for(MANIFEST.levels["posture"].view)
    assert np.array_equal(reader.read(scene, box, np.nan), reader.read(scene, box))


def test_the_verifier_sees_a_mark_on_each_taken_box_and_forgets_it():
    scene, box = Scene.merged(np.full((200, 200, 3), 90, np.uint8)), Box(100, 100, 40, 96)
    reader = reader_for(MANIFEST.verifier.view)
    taken = [Box(124, 124, 40, 96), Box(900, 100, 40, 96), Box(100, -1e4, 40, 96)]
    rows, columns = np.nonzero(reader.read(scene, box, taken=taken)[..., -1])
    assert (columns.mean(), rows.min(), rows.max()) == pytest.approx((24 + 12, 20, 63), abs=1)
    assert not reader.read(scene, box)[..., -1].any()


def test_a_verifier_that_reads_no_marks_is_shown_none():
    """As in the folders that users have tuned from the first release."""
    view = View(size=(48, 64), span=1.3333, planes=[{"grey": 1}, {"bdi": 1}, {"mhi": 1}])
    scene, box = Scene.merged(np.full((200, 200, 3), 90, np.uint8)), Box(100, 100, 40, 96)
    window = reader_for(view).read(scene, box, taken=[box])
    assert window.shape == (64, 48, 3)
    assert (window == 90).all()
