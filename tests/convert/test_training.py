import random
import shutil
from itertools import islice
from types import SimpleNamespace

import keras
import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from convert.__main__ import main
from convert.data.sample import SAMPLE, read_sample
from convert.evaluation.stills import int8_net, score_stills
from convert.training import export, fit, muon, networks, quantise, train
from convert.training.examples import LevelExamples
from convert.training.guesses import guesses
from convert.training.svm import train_svm
from edge.errors import BadInput
from edge.inference.manifest import BUNDLED, Manifest
from edge.inference.net import Net
from edge.vision.hog import Svm

POSTURE = Manifest.load(BUNDLED).levels["posture"]


@pytest.fixture(scope="module")
def mix():
    return [(1, read_sample("calibration"))]


def test_the_committed_sample_is_small():
    assert SAMPLE.stat().st_size < 5e6


@pytest.mark.parametrize("name", ["posture", "locomotion", "gesture", "activity"])
def test_the_int8_models_are_wired_to_their_labels(name):
    level = Manifest.load(BUNDLED).levels[name]
    stills = read_sample("agreement") + read_sample("calibration")
    tally = score_stills(stills, name, level, int8_net(level, BUNDLED))
    confusion = [[tally.said[name, true][said] for said in level.labels] for true in level.labels]
    best_wiring = linear_sum_assignment(confusion, maximize=True)[1]
    assert [level.labels[number] for number in best_wiring] == level.labels


def test_a_conversion_that_disagrees_with_float_leaves_the_old_models(
    tmp_path, monkeypatch, capsys
):
    folder = shutil.copytree(BUNDLED, tmp_path / "models")
    before = {path: path.read_bytes() for path in folder.glob("*.*")}
    quantise = export.quantise

    def damaged(net, windows):
        return quantise(
            keras.Model(net.input, keras.layers.Rescaling(-1)(net.output)), windows[:20]
        )

    monkeypatch.setattr(export, "quantise", damaged)
    assert main(["export", "--models", str(folder)]) == 1
    assert "agree on less than 98%" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in folder.glob("*.*")} == before


def test_training_resumes_where_it_was_stopped(mix, tmp_path, monkeypatch):
    class Stoppable(LevelExamples):
        batches, stop_at = 0, None

        def batch(self, size):
            if self.batches == self.stop_at:
                raise KeyboardInterrupt
            self.batches += 1
            return super().batch(size)

    def run(stop_at):
        examples = Stoppable(mix, "posture", POSTURE, random.Random(0))
        examples.stop_at = stop_at
        net = networks.build(POSTURE.view, 2)
        fit.fit(net, networks.level_loss, examples, 30, 3e-3, tmp_path / "progress")
        return examples.batches

    monkeypatch.setattr(fit, "SAVE_EVERY", 10)
    with pytest.raises(KeyboardInterrupt):
        run(stop_at=23)
    assert run(stop_at=None) == 10 + 1  # one is always cut ahead
    assert not (tmp_path / "progress").exists()


def test_training_further_starts_from_the_checkpoint_if_that_fits(mix, tmp_path, monkeypatch):
    folder = shutil.copytree(BUNDLED, tmp_path / "models")
    monkeypatch.setattr(train, "PROGRESS", tmp_path)
    corpus = SimpleNamespace(for_level=lambda _: mix)
    train.train("posture", corpus, folder, steps=2, further=True)
    old, new = (train.load_checkpoint(one, "posture").get_weights()[0] for one in (BUNDLED, folder))
    assert 0 < np.abs(new - old).max() < 0.01
    manifest = Manifest.load(folder)
    manifest.levels["posture"].labels.append("kneeling")
    manifest.save(folder)
    with pytest.raises(BadInput, match="another view or labels"):
        train.train("posture", corpus, folder, steps=2, further=True)


def test_muon_moves_a_convolution_evenly_however_uneven_its_gradient():
    rng = np.random.default_rng(0)
    gradient = rng.normal(size=(3, 3, 16, 32)).astype(np.float32) * np.geomspace(1, 30, 32)
    kernel = keras.Variable(np.zeros(gradient.shape, np.float32))
    muon.Muon(1.0).apply([keras.ops.cast(gradient, "float32")], [kernel])
    step = kernel.numpy()
    strengths = np.linalg.svd(step.reshape(-1, 32), compute_uv=False)
    assert strengths.max() < 2 * strengths.min()
    assert step.std() == pytest.approx(muon.ADAM_STEP, rel=0.3)
    assert np.mean(np.sign(step) == -np.sign(gradient)) > 0.8


def test_a_guess_is_never_sent_to_someone_who_is_marked_as_taken(mix):
    marked = list(islice(guesses(mix, random.Random(0), marking=True), 2000))
    assert all(one.person in one.marks.free for one in marked if one.person)
    on_taken = [one for one in marked if any(one.box.iou(box) > 0.7 for box in one.marks.taken)]
    assert len(on_taken) > 20
    assert np.mean([one.found is False for one in on_taken]) > 0.6
    assert not any(one.marks.taken for one in islice(guesses(mix, random.Random(0)), 200))


def test_the_svm_learns_to_let_people_through_and_to_stop_empty_places(mix):
    svm, passed = Svm(train_svm(mix, random.Random(0), examples=1500)), {True: [], False: []}
    for guess, _ in zip(
        guesses([(1, read_sample("agreement"))], random.Random(0)), range(600), strict=False
    ):
        if guess.found is not None:
            passed[guess.found].append(svm.propose(guess.still.scene, guess.box) is not None)
    assert np.mean(passed[True]) > 0.75
    assert np.mean(passed[False]) < np.mean(passed[True]) - 0.1


@pytest.mark.parametrize(("size", "paired"), [((40, 48), True), ((41, 48), False)])
def test_reading_pixels_in_pairs_changes_no_output(size, paired, monkeypatch):
    model = POSTURE.model_copy(update={"view": POSTURE.view.model_copy(update={"size": size})})
    net = networks.build(model.view, 2)
    windows = np.random.default_rng(0).integers(0, 256, (20, *net.input_shape[1:]), np.uint8)
    assert quantise._gains_by_pairs(net.layers[1]) == paired
    fast = Net(model, quantise.quantise(net, windows), 2)
    monkeypatch.setattr(quantise, "_gains_by_pairs", lambda _: False)
    plain = Net(model, quantise.quantise(net, windows), 2)
    answers = [plain.quantised(window) for window in windows]
    assert [fast.quantised(window) for window in windows] == answers
    assert len(set(map(tuple, answers))) > 10
