"""Half a second in front of a random camera, reduced to one labelled still."""

from dataclasses import dataclass

import cv2
import numpy as np

from convert.data.still import Still, Subject, watch
from convert.render.actors import Actor, Cast
from convert.render.gestures import ACTS
from convert.render.lens import Lens
from convert.render.scenery import Cutout, Scenery, noise
from convert.render.stage import Shot, Stage, camera
from edge.vision.box import Box
from edge.vision.masking import HISTORY_SECONDS

WAYS = {"walk": 36, "run": 11, "stand": 16, "busy": 6, "sit": 20, "ride": 10, "lie": 1}
CLOSE_WAYS = {"walk": 24, "run": 2, "stand": 30, "busy": 5, "sit": 38, "ride": 1}
CLOSE_ACTS = dict.fromkeys(ACTS, 1.0) | {"phone": 7, "text": 7, "smoke": 6, "read": 2.5}
ACTS_AFAR = dict.fromkeys(ACTS, 1.0) | {"pockets": 8, "wave": 2, "fold": 2, "behind": 2}


def choose(weights: dict[str, float] | dict[str, int], rng: np.random.Generator) -> str:
    chances = np.array(list(weights.values()), float)
    return list(weights)[rng.choice(len(chances), p=chances / chances.sum())]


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
    """A close one shows people large enough for their gestures; the others, of any size."""

    def __init__(self, cast: Cast, scenery: Scenery, rng: np.random.Generator, close: bool) -> None:
        self._rng, self._close = rng, close
        self._height = height = (
            rng.uniform(85, 125) if close else 22 * (84 / 22) ** rng.random() ** 0.75
        )
        self._shape = rows, columns = (
            int(height * (rng.uniform(1.1, 1.35) if close else rng.uniform(1.4, 2.5))),
            int(height * (rng.uniform(1.5, 2) if close else rng.uniform(2.2, 3.2))),
        )
        interval = rng.choice([1 / 15, 0.08, 0.1, 1 / 7, 0.2], p=[0.22, 0.22, 0.2, 0.28, 0.08])
        steps = int(np.ceil(HISTORY_SECONDS / interval))
        steps = steps if rng.random() < 0.92 else rng.integers(1, steps)
        self._times = np.append(-rng.uniform(0.7, 3), np.arange(-steps, 1) * interval)
        """A moment that the background remembers, then the frames."""
        self._pitch = rng.uniform(-4, 18) if rng.random() < 0.6 else rng.uniform(12, 48)
        distance = 280 * (5 if close else 9) ** rng.random()
        sun = np.array([rng.normal(0, 0.7), rng.uniform(0.5, 1.3), rng.normal(0.3, 0.7)])
        strength = rng.uniform(0.15, 0.75)
        self._stage = Stage(
            camera((columns, rows), height / 170, distance, self._pitch, rng.normal(0, 2.5)),
            sun / np.linalg.norm(sun) * strength,
            ambient=rng.uniform(0.85, 1.15) - strength * 0.7,
            shadow=rng.uniform(0.1, 0.6) if rng.random() < 0.45 else 0,
            softness=height * rng.uniform(0.005, 0.05),
        )
        self._actors = self._cast(cast, distance)
        self._backdrop = scenery.backdrop(self._shape, rng)
        self._clutter = [self._thing(scenery) for _ in range(rng.poisson(0.3 if close else 1.0))]
        self._sway = None
        if rng.random() < 0.1:
            self._sway = np.dstack(
                [noise(self._shape, height / 4, rng) for _ in "xy"]
            ) * rng.uniform(0.3, 2.5)
        self._lens = Lens(self._shape, rng)

    def _cast(self, cast: Cast, distance: float) -> list[Actor]:
        rng, close = self._rng, self._close
        reach = self._shape[1] / self._height * 170 * (0.34 if close else 0.46)
        depth = min(distance * 0.3, 40 if close else 110 / np.sin(np.radians(max(self._pitch, 8))))
        actors: list[Actor] = []
        places: list[np.ndarray] = []
        heading, way = 0.0, "walk"
        for _ in range(rng.integers(2, 4) if close else rng.integers(1, 6)):
            if places and not close and rng.random() < 0.35:  # keeps someone company
                place = places[-1] + rng.normal(0, (45, 70))
            else:
                place, way = (
                    rng.uniform(-1, 1, 2) * (reach, depth),
                    choose(CLOSE_WAYS if close else WAYS, rng),
                )
                heading = (
                    rng.normal(0, 55)
                    if rng.random() < (0.75 if close else 0.1)
                    else rng.uniform(0, 360)
                )
                if way in ("run", "ride") and rng.random() < 0.4:
                    heading = rng.normal(rng.choice([-90, 90]), 20)
            if any(np.hypot(*(place - other)) < (60 if close else 38) for other in places):
                continue
            act = None
            if way in ("walk", "stand", "sit") and rng.random() < (0.8 if close else 0.3):
                act = choose(CLOSE_ACTS if close else ACTS_AFAR, rng)
            actor = cast.actor(way, act, self._times, rng)
            actor.place(place[0], min(place[1], depth), heading, rng.normal(1, 0.05))
            if act and ACTS[act].label != "nothing" and np.cos(np.radians(heading)) < -0.5:
                actor.labels["gesture"] = ""  # the body hides the hands
            actors.append(actor)
            places.append(place)
        return actors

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
            grid = np.dstack(np.indices(self._shape, np.float32)[::-1])
            flow = (grid + self._sway * np.sin(t * 5)).astype(np.float32)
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

    def _background(self) -> tuple[np.ndarray, list[int]]:
        """What the box would have learnt, and who is in it but has left since."""
        rng = self._rng
        everyone = list(range(1, len(self._actors) + 1))
        image = self._shoot(0, everyone).image
        still = [actor.labels["locomotion"] == "stationary" for actor in self._actors]
        learnt = [n for n in everyone if rng.random() < (0.45 if still[n - 1] else 0.12)]
        if learnt:
            then = self._shoot(
                rng.choice([0, 0, 1]), [n for n in everyone if n not in learnt]
            ).image
            limit = 255 if rng.random() < 0.7 else rng.uniform(10, 80)
            image = then.clip(image - limit, image + limit)
        if rng.random() < 0.25:
            image = self._lens.relit(image)
        return self._lens.film(image), [n for n in learnt if rng.random() < 0.15]

    def still(self) -> Still:
        background, gone = self._background()
        shots = [self._shoot(moment, gone) for moment in range(1, len(self._times))]
        frames = [self._lens.film(shot.image) for shot in shots]
        scene = watch(background, frames, self._times[1:])
        subjects = []
        for number, whole in shots[-1].boxes.items():
            box = whole.clipped(*self._shape[::-1])
            if box.area > 0:
                speed = self._speed(shots[0].boxes[number], whole)
                showing = np.count_nonzero(shots[-1].owners == number) / self._silhouette(whole)
                clear = showing > 0.35 and box.area > 0.36 * whole.area
                clear = clear and stands_out(scene.grey, box)
                labels = (
                    self._actors[number - 1].labels
                    if showing > 0.5 and box.area > 0.55 * whole.area
                    else {}
                )
                subjects.append(Subject(box, labels, speed, clear))
        return Still(cv2.merge(scene.planes), subjects)

    def _speed(self, before: Box, now: Box) -> float:
        return float(np.hypot(now.x - before.x, now.y - before.y) / now.size / -self._times[1])

    @staticmethod
    def _silhouette(box: Box) -> float:
        """About how many pixels a body with this box covers."""
        return min(0.5 * box.area, 0.17 * box.size**2)
