"""A moment in front of a random camera, reduced to one labelled still."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from convert.data.still import CALM, Still, Subject, watch
from convert.render.actors import Cast
from convert.render.framing import Framing, populate
from convert.render.gestures import ALARMS
from convert.render.lens import Lens
from convert.render.scenery import Cutout, Scenery, noise
from convert.render.stage import Shot, Stage, camera
from edge.vision.box import Box
from edge.vision.masking import HISTORY_SECONDS


def stands_out(grey: np.ndarray, box: Box) -> bool:
    """Teaching from people who cannot be seen teaches a net to see them everywhere."""
    return box.size > 18 and bool(grey[box.region()].std() > 7)


@dataclass
class Clutter:
    cutout: Cutout
    position: np.ndarray
    velocity: np.ndarray
    in_front: bool


class Episode:
    def __init__(
        self, cast: Cast, scenery: Scenery, framing: Framing, rng: np.random.Generator
    ) -> None:
        self._rng, self._framing = rng, framing
        self._height = height = rng.uniform(*np.sqrt(framing.height)) ** 2
        rows, columns = (
            int(height * rng.uniform(*side)) for side in (framing.rows, framing.columns)
        )
        self._shape = rows, columns
        interval = rng.choice(framing.intervals)
        steps = int(np.ceil(max(HISTORY_SECONDS, framing.recall) / interval))
        steps = steps if rng.random() < 0.92 else int(rng.integers(1, steps))
        self._times = np.append(-rng.uniform(0.7, 3), np.arange(-steps, 1) * interval)
        """A moment that the background remembers, then the frames."""
        pitch = rng.uniform(-4, 18) if rng.random() < 0.6 or framing.plain else rng.uniform(12, 48)
        distance = 280 * (framing.farthest / 280) ** rng.random()
        lens = camera((columns, rows), height / 170, distance, pitch, rng.normal(0, 2.5))
        lens[1] += lens[2] * height * rng.uniform(0, 0.3) * (rows < 1.3 * height)  # cuts off legs
        self._stage = self._lit(lens)
        depth = min(distance * 0.3, (rows / height - 0.5) * 70 / np.sin(np.radians(max(pitch, 8))))
        floor = (columns / height - framing.margin) * 85, min(depth, framing.depth)
        self._actors = populate(framing, cast, floor, self._times, rng)
        self._backdrop = scenery.backdrop(self._shape, rng)
        self._clutter = [self._thing(scenery) for _ in range(rng.poisson(framing.things))]
        self._sway = None
        if rng.random() < 0.1:
            gusts = [noise(self._shape, height / rng.uniform(2, 12), rng) for _ in "xy"]
            self._sway = np.dstack(gusts) * rng.uniform(0.3, 2.5)
        self._lens = Lens(self._shape, rng, framing.plain)
        zooms = framing.zooming and rng.random() < framing.zooming
        self._zoom = rng.normal(0, 0.2) if zooms else 0.0

    def _lit(self, lens: np.ndarray) -> Stage:
        rng, plain = self._rng, self._framing.plain
        sun = np.array([rng.normal(0, 0.7), rng.uniform(0.5, 1.3), rng.normal(0.3, 0.7)])
        sun[2] = abs(sun[2]) if plain else sun[2]
        strength = rng.uniform(0.5 if plain else 0.15, 0.75)
        return Stage(
            lens,
            sun / np.linalg.norm(sun) * strength,
            ambient=rng.uniform(0.75, 1.15) - strength * 0.7,
            shadow=rng.uniform(0.1, 0.55) if rng.random() < 0.5 else 0,
            softness=self._height * rng.uniform(0.005, 0.05),
            polished=rng.random() < 0.3,
            creases=rng.uniform(0.4 if plain else 0.1, 0.65),
        )

    def _thing(self, scenery: Scenery) -> Clutter:
        rng = self._rng
        cutout = scenery.thing(rng).reduced(self._height * rng.uniform(0.3, 1.4))
        moves = rng.random() < 0.55
        velocity = rng.normal(0, (1.3, 0.5)) * self._height * moves
        position = rng.uniform((0, 0.25), 1) * self._shape[::-1]
        return Clutter(cutout, position, velocity, in_front=rng.random() < (0.15 if moves else 0.8))

    def _shoot(self, moment: int, absent: list[int]) -> Shot:
        t, image = self._times[moment], self._backdrop.copy()
        if self._sway is not None:
            grid = np.indices(self._shape, np.float32)[::-1].transpose(1, 2, 0)
            flow = (grid + self._sway * np.sin(t * 5)).astype(np.float32, "C")
            image = cv2.remap(image, flow, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)  # type: ignore[call-overload]

        def add_clutter(image: np.ndarray, in_front: bool) -> np.ndarray:
            covered = np.zeros(self._shape, bool)
            for thing in self._clutter:
                if thing.in_front == in_front and (moment or not thing.velocity.any()):
                    x, y = thing.position + thing.velocity * t
                    covered |= thing.cutout.paste(image, x, y, len(thing.cutout.alpha)) > 0.5
            return covered

        add_clutter(image, in_front=False)
        shot = self._stage.shoot(image[..., None], self._actors, moment, absent)
        shot.image = shot.image[..., 0]
        shot.owners[add_clutter(shot.image, in_front=True)] = 0
        return shot

    def _background(self) -> tuple[np.ndarray, dict[int, Box]]:
        """What the box would have learnt, and who is in it."""
        rng = self._rng
        everyone = list(range(1, len(self._actors) + 1))
        image, learnt = self._shoot(0, everyone).image, {}
        resting = [actor.labels["locomotion"] == "stationary" for actor in self._actors]
        later = [n for n in everyone if rng.random() > (0.5 if resting[n - 1] else 0.25)]
        if later != everyone:
            then = self._shoot(int(rng.choice([0, 0, 1])), later)
            limit = 255 if rng.random() < 0.6 else rng.uniform(10, 80)
            image, learnt = then.image.clip(image - limit, image + limit), then.boxes
        if rng.random() < 0.25:
            image = self._lens.relit(image)
        return self._lens.film(image), learnt

    def still(self) -> Still:
        background, learnt = self._background()
        gone = [number for number in learnt if self._rng.random() < self._framing.ghosts]
        shots = [self._shoot(moment, gone) for moment in range(1, len(self._times))]
        times = self._times[1:]
        frames = [
            self._lens.film(shot.image, np.exp(self._zoom * t))
            for shot, t in zip(shots, times, strict=True)
        ]
        scene = watch(background, frames, times, self._framing.recall)
        inside = [
            n for n, box in shots[-1].boxes.items() if box.clipped(*scene.grey.shape[::-1]).area
        ]
        subjects = [self._subject(number, shots, scene.grey) for number in inside]
        things = [
            Box(*thing.position.tolist(), *thing.cutout.alpha.shape[::-1])
            for thing in self._clutter
        ]
        decoys = [box.clipped(scene.width, scene.height) for box in [*learnt.values(), *things]]
        decoys = [box for box in decoys if box.size > 18]
        return Still(cv2.merge(scene.planes), subjects, decoys=decoys, past=scene.past)

    def _subject(self, number: int, shots: list[Shot], grey: np.ndarray) -> Subject:
        actor, before, whole = (
            self._actors[number - 1],
            shots[0].boxes[number],
            shots[-1].boxes[number],
        )
        box = whole.clipped(*self._shape[::-1])
        speed = float(np.hypot(whole.x - before.x, whole.y - before.y) / box.size / -self._times[1])
        alone = replace(self._stage, shadow=0, creases=0).shoot(
            np.zeros((*self._shape, 1)), [actor], -1
        )
        body, showing = alone.owners == 1, shots[-1].owners == number

        def shown(rows: float) -> float:
            return showing[: int(rows)].sum() / max(body[: int(rows)].sum(), 1)

        framed, unhidden = box.area / whole.area, shown(len(body))
        labels = dict(actor.labels) if min(framed, unhidden) > 0.55 else {}
        if shown(max(whole.y, 0)) < 0.8 or whole.edges[1] < -0.05 * whole.height:
            labels.pop("gesture", None)
        if framed < 0.7 and labels.get("posture") == "sitting":
            del labels["posture"]  # the legs would tell
        spots = {name: self._stage.spot(at, shots[-1]) for name, at in actor.landmarks().items()}
        landmarks = {name: spot for name, spot in spots.items() if spot}
        if labels.get("gesture") in ALARMS and "lead hand" not in landmarks:
            del labels["gesture"]
        if labels.get("gesture") == "others" and not landmarks.keys() & {"lead hand", "free hand"}:
            labels["gesture"] = CALM
        clear = framed > 0.36 and unhidden > 0.3 and stands_out(grey, box)
        return Subject(box, labels, speed, clear, landmarks, rendered=True)
