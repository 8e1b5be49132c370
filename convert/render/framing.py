"""The kinds of episode, and who is placed where in each."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from convert.render.actors import Actor, Cast
from convert.render.exercises import EXERCISES
from convert.render.gestures import ACTS

Range = tuple[float, float]


@dataclass(frozen=True)
class Framing:
    height: Range
    """Of a person, in pixels."""
    rows: Range
    columns: Range
    """The picture's size, in heights."""
    intervals: tuple[float, ...]
    """Seconds between frames."""
    farthest: float
    depth: float
    """How far, in cm, the camera may be from the origin, and people before or behind it."""
    people: Range
    room: float
    """How near, in cm, two people may be."""
    company: float
    """The chance that someone goes along with the one before."""
    facing: float
    """The chance that someone roughly faces the camera."""
    ways: Mapping[str, float]
    acting: float
    acts: Mapping[str, float]
    things: float
    ghosts: float
    """The chance that someone who is in the background has left."""
    margin: float = 0.3
    """Of the picture's width, this many heights are left empty at the sides."""
    recall: float = 0.0
    """Seconds of old frames that a still keeps."""
    zooming: float = 0.0
    """The chance that the lens is zooming."""
    plain: bool = False
    """Whether the view is a good one: nearly level, from the front, sharp and well exposed."""


FAR = Framing(
    height=(26, 92),
    rows=(1.05, 2.6),
    columns=(2.1, 3.1),
    intervals=(1 / 15, 0.08, 0.1, 1 / 7, 1 / 7, 0.2),
    farthest=2500,
    depth=800,
    people=(1, 6),
    room=38,
    company=0.35,
    facing=0.1,
    ways={"walk": 38, "run": 10, "stand": 19, "busy": 5, "sit": 22, "ride": 9, "lie": 1},
    acting=0.3,
    acts=dict.fromkeys(ACTS, 1.0) | {"pockets": 8, "wave": 2, "fold": 2, "behind": 2},
    things=1.1,
    ghosts=0.35,
)
CLOSE = Framing(
    height=(140, 190),
    rows=(0.95, 1.35),
    columns=(1.5, 1.9),
    intervals=(0.1, 0.125, 0.17, 0.17),
    farthest=1400,
    depth=25,
    people=(3, 5),
    room=62,
    company=0,
    facing=0.62,
    ways={"walk": 20, "run": 1, "stand": 32, "busy": 5, "sit": 41, "ride": 1},
    acting=0.8,
    acts=dict.fromkeys(ACTS, 1.0)
    | {"phone": 6, "phone along the jaw": 5, "text": 4, "text upright": 6, "smoke": 8}
    | {"read": 2, "leaf": 5, "drink": 2},
    things=0.25,
    ghosts=0.08,
)
PLAIN = replace(
    CLOSE,
    height=(185, 225),
    rows=(1.15, 1.4),
    columns=(1.5, 1.8),
    intervals=(0.17, 0.25),
    facing=1,
    things=0,
    ghosts=0,
    plain=True,
)
ACTIVE = replace(
    FAR,
    height=(44, 84),
    rows=(1.3, 1.7),
    columns=(2.0, 2.8),
    intervals=(1 / 15, 0.08, 0.08, 0.1, 1 / 7),
    depth=100,
    people=(1, 2.4),
    room=110,
    company=0,
    facing=0.5,
    ways={"walk": 20, "run": 24, "stand": 52, "sit": 5, "ride": 3},
    acting=0.85,
    acts=dict.fromkeys(ACTS, 1.0) | dict.fromkeys(EXERCISES, 25),
    things=0.2,
    ghosts=0.05,
    margin=1.0,
    recall=1.0,
    zooming=0.1,
)
CROWD = replace(
    FAR,
    height=(40, 80),
    rows=(1.15, 2.0),
    columns=(1.8, 2.6),
    intervals=(0.08, 0.1, 1 / 7, 1 / 7, 0.2),
    depth=450,
    people=(4, 9),
    company=0.55,
    ways={"walk": 62, "run": 2, "stand": 28, "busy": 3, "sit": 4, "ride": 1},
    acting=0.2,
    things=0.9,
    ghosts=0.5,
)
FRAMINGS = {"far": FAR, "close": CLOSE, "active": ACTIVE, "crowd": CROWD, "plain": PLAIN}


def choose(weights: Mapping[str, float], rng: np.random.Generator) -> str:
    chances = np.array(list(weights.values()), float)
    return list(weights)[rng.choice(len(chances), p=chances / chances.sum())]


def _heading(framing: Framing, way: str, rng: np.random.Generator) -> float:
    if way in ("run", "ride") and rng.random() < 0.4:
        return rng.normal(rng.choice([-90, 90]), 20)
    spread = 30 if framing.plain else 50
    return rng.normal(0, spread) if rng.random() < framing.facing else rng.uniform(0, 360)


def populate(
    framing: Framing, cast: Cast, floor: Range, times: np.ndarray, rng: np.random.Generator
) -> list[Actor]:
    """Actors within `floor`: so many cm to either side of the origin, and before and behind it."""
    actors: list[Actor] = []
    places: list[np.ndarray] = []
    heading, way = 0.0, ""
    for _ in range(int(rng.uniform(*framing.people))):
        if places and rng.random() < framing.company:
            place = places[-1] + rng.normal(0, (45, 70))
        else:
            place, way = rng.uniform(-1, 1, 2) * floor, choose(framing.ways, rng)
            heading = _heading(framing, way, rng)
        if any(np.hypot(*(place - other)) < framing.room for other in places):
            continue
        acting = way in ("walk", "stand", "sit") and rng.random() < framing.acting
        act = choose(framing.acts, rng) if acting else None
        if act in EXERCISES and way != "stand":
            act = None
        actor = cast.actor(way, act, times, rng)
        if act == "boxing" and rng.random() < 0.7:
            heading = rng.normal(rng.choice([-80, 80]), 25)
        actor.place(place[0], min(place[1], floor[1]), heading, rng.normal(1, 0.05))
        actor.labels["gesture"] = actor.visible_gesture(heading)
        actors.append(actor)
        places.append(place)
    return actors
