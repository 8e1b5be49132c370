"""An action net alone, on people whose boxes are given."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.special import softmax

from convert.data.still import Still
from convert.evaluation.tally import Tally
from convert.training.examples import labelled
from edge.inference.features import reader_for
from edge.inference.manifest import Level
from edge.inference.net import Net

Logits = Callable[[np.ndarray], np.ndarray]
"""From a batch of windows to what a net says to each."""


def int8_net(level: Level, folder: Path) -> Logits:
    net = Net.load(level, folder, len(level.labels))
    return lambda windows: np.array([net.run(window) for window in windows])


def score_stills(stills: list[Still], name: str, level: Level, net: Logits) -> Tally:
    tally, reader = Tally({name: level.labels}), reader_for(level.view)
    people = list(labelled(stills, name, level))
    windows = np.stack([reader.read(still.scene, s.box, s.speed) for still, s in people])
    for (_, subject), chances in zip(people, softmax(net(windows), axis=1), strict=True):
        said, right = level.labels[np.argmax(chances)], subject.labels[name].split("|")
        tally.add(name, right[-1], right[-1] if said in right else said, chances.max())
    return tally
