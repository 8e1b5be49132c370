"""The int8 action nets alone, on people whose boxes are given."""

from pathlib import Path

import numpy as np
from scipy.special import softmax

from convert.data.still import Still
from convert.evaluation.tally import Tally
from convert.training.examples import labelled
from edge.inference.manifest import Manifest
from edge.inference.net import Net


def score_stills(stills: list[Still], folder: Path, names: list[str]) -> Tally:
    levels = Manifest.load(folder).chosen(names)
    tally = Tally({name: level.labels for name, level in levels.items()})
    for name, level in levels.items():
        net = Net.load(level, folder, len(level.labels))
        for still, subject in labelled(stills, name, level):
            chances = softmax(net.read(still.scene, subject.box, subject.speed))
            said, right = level.labels[np.argmax(chances)], subject.labels[name].split("|")
            tally.add(name, right[-1], right[-1] if said in right else said, chances.max())
    return tally
