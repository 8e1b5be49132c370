"""From a frame to the people in it. It does no I/O and reads no clock of its own."""

import io
from itertools import count

import numpy as np

from edge.actions.labeller import Labeller
from edge.budget import Budget
from edge.inference.manifest import BUNDLED, Manifest
from edge.inference.net import Net
from edge.options import PipelineOptions
from edge.person import UNKNOWN, Person
from edge.vision.finder import Finder
from edge.vision.hog import Svm
from edge.vision.masking import MotionMasker
from edge.vision.scene import Scene
from edge.vision.track import Track
from edge.vision.tracker import Tracker
from edge.vision.verifier import OUTPUTS, Verifier

TRACKS_SHARE, FIND_SHARE, LABELS_SHARE = 0.55, 0.62, 0.75
"""Each stage starts no more work once this share of the frame's budget is spent."""
MAX_GAP_SECONDS = 5.0
"""After a longer gap between frames, nothing that was known still holds."""


class Pipeline:
    def __init__(
        self, options: PipelineOptions | None = None, budget: Budget | None = None
    ) -> None:
        self._options = options = options or PipelineOptions()
        self.budget = budget or Budget()
        folder = options.models or BUNDLED
        manifest = Manifest.load(folder)
        levels = manifest.chosen(options.levels)
        self.levels = {
            name: tuple(label for label in level.labels if label != UNKNOWN)
            for name, level in levels.items()
        }
        """The labels of each level that is on."""
        nets = {name: Net.load(level, folder, len(level.labels)) for name, level in levels.items()}
        verifier = Net.load(manifest.verifier, folder, OUTPUTS)
        self._nets = [verifier, *nets.values()]
        self._verifier = Verifier(verifier)
        self._svm = Svm(np.load(io.BytesIO(manifest.hog.read(folder))))
        self._labeller = Labeller(levels, nets)
        self._recall = max((level.view.seconds for level in levels.values()), default=0.0)
        self._ids = count(1)
        self._shape: tuple[int, ...] = ()
        self._t = 0.0
        self.reset()

    def reset(self) -> None:
        """Forget the background and everyone in view. Ids keep counting."""
        self.scene: Scene | None = None
        """The last frame as the models saw it, for the preview."""
        self._masker = MotionMasker(self._options.vision, recall=self._recall)
        self._finder = Finder(self._svm, self._verifier, self._options.vision.width)
        self._tracker = Tracker(self._verifier, self._ids)

    def step(self, frame: np.ndarray, t: float) -> list[Person]:
        """The people in a BGR or grey uint8 frame taken at `t` seconds."""
        budget = self.budget
        budget.start()
        if frame.shape != self._shape or not 0 <= t - self._t <= MAX_GAP_SECONDS:
            self.reset()
        self._shape, self._t, tracker = frame.shape, t, self._tracker

        scene = self._masker.update(frame, t, keep=[track.box for track in tracker.confirmed])
        self.scene = scene
        budget.lap("masking")
        sightings = tracker.follow(scene, t, lambda: budget.allows(TRACKS_SHARE))
        budget.lap("tracking")
        known = tracker.explained(sightings)
        sightings += self._finder.find(scene, known, t, lambda: budget.allows(FIND_SHARE))
        budget.lap("finding")
        tracker.update(sightings, scene, t)
        tracks = tracker.confirmed
        budget.lap("tracking")
        self._labeller.refresh(tracks, scene, t, lambda: budget.allows(LABELS_SHARE))
        people = [self._describe(track, scene) for track in tracks]
        budget.lap("labelling")
        return people

    def check_models(self) -> None:
        """Fails unless each net gives its known output on this CPU."""
        for net in self._nets:
            net.check()

    def _describe(self, track: Track, scene: Scene) -> Person:
        beliefs, presence = self._labeller.beliefs[track.id].items(), track.presence
        return Person(
            track.id,
            track.box.shares(scene.width, scene.height),
            {name: belief.label for name, belief in beliefs},
            {name: belief.confidence * presence for name, belief in beliefs},
        )
