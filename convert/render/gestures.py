"""Gestures and their look-alikes, posed by inverse kinematics over any other motion."""

from dataclasses import dataclass, replace

import numpy as np

from convert.render.mesh import Mesh
from convert.render.props import held, open_book
from convert.render.skeleton import ARM, CHEST, HAND, HEAD, HIPS, NECK, Pose, turn, unit

Vector = tuple[float, float, float]


@dataclass(frozen=True)
class Act:
    """One use of the hands. Vectors are outwards, up and forwards, in cm from the joint."""

    label: str
    joint: int
    wrist: Vector
    fingers: Vector
    thing: str | None = None
    elbow: Vector = (0.35, -1, 0)
    both_hands: float = 0.0
    """The chance that the other hand does the same."""
    nod: tuple[float, float] = (-5, 8)
    spread: float = 1.8
    swing: Vector = (0.5, 0.5, 0.5)
    """How far the wrist moves to and fro."""
    hertz: float = 1.0
    palm: Vector | None = None
    """Where it faces, if that matters."""


UP, INWARDS = (0, 1, 0), (-1, 0, 0)
TALK = Act(
    "others",
    CHEST,
    (27, 0, 26),
    (0.3, 0.6, 0.7),
    both_hands=0.3,
    swing=(7, 11, 6),
    hertz=0.9,
    spread=8,
)
ALARMS = "texting", "smoking", "phoning"
TALKATIVE = 0.5
"""The chance that the free hand talks along, while the other is at the head."""
EMPHASIS = replace(TALK, wrist=(33, 12, 24), fingers=(0.2, 1, 0.3), swing=(9, 15, 6), hertz=1.2)
FIDGET = 1.2
"""Hands before the chest swing by so many cm more, on average."""
ACTS = {
    "phone": Act(
        "phoning",
        HEAD,
        (10, -9, 5),
        (-0.1, 1, -0.25),
        "phone",
        (0.45, -1, 0.6),
        spread=1.3,
        palm=INWARDS,
    ),
    "phone along the jaw": Act(
        "phoning",
        HEAD,
        (9, -13, 8),
        (0.05, 1, -0.45),
        "phone",
        (0.1, -1, 0.5),
        nod=(-8, 25),
        palm=INWARDS,
    ),
    "text": Act(
        "texting",
        CHEST,
        (9, 0, 27),
        (-0.55, 0.45, 0.7),
        "phone",
        both_hands=0.65,
        nod=(14, 38),
        spread=3.5,
        palm=UP,
    ),
    "text upright": Act(
        "texting",
        CHEST,
        (9, 3, 25),
        (-0.8, 0.5, 0.35),
        "phone",
        both_hands=0.7,
        nod=(3, 28),
        spread=3,
        palm=(0, 0.5, -1),
    ),
    "smoke": Act(
        "smoking",
        HEAD,
        (4, -13, 19),
        (-0.3, 1, -0.3),
        "cigarette",
        (0.3, -1, 0.4),
        swing=(1, 3, 2),
        hertz=0.4,
        spread=1.2,
        palm=(-0.6, 0, -1),
    ),
    "drink": Act(
        "others",
        HEAD,
        (11, -5, 20),
        (-1, 0.4, 0),
        "cup",
        (0.7, -1, 0.4),
        nod=(-25, 0),
        swing=(1, 5, 3),
        hertz=0.3,
    ),
    "swig": Act(
        "others", HEAD, (10, 0, 24), (-1, 0.5, 0), "bottle", (0.8, -0.7, 0.4), nod=(-30, -5)
    ),
    "read": Act(
        "others",
        CHEST,
        (17, -4, 27),
        (-0.3, 0.4, 0.8),
        "book",
        both_hands=1,
        nod=(10, 35),
        palm=UP,
        spread=3.5,
    ),
    "leaf": Act(
        "others",
        CHEST,
        (12, -6, 24),
        (-0.25, 0.45, 0.85),
        "open book",
        both_hands=1,
        nod=(12, 38),
        palm=UP,
        spread=3.5,
    ),
    "scratch": Act(
        "others",
        HEAD,
        (15, 12, 0),
        (-0.8, 0.6, -0.2),
        None,
        (1, -0.1, 0.4),
        swing=(1, 2, 2),
        hertz=3,
        spread=2.5,
    ),
    "wave": Act(
        "others",
        HEAD,
        (36, 16, 10),
        (0.1, 1, 0),
        None,
        (1, -1, 0),
        0.5,
        swing=(20, 14, 2),
        spread=6,
    ),
    "clap": Act(
        "others",
        CHEST,
        (22, 12, 32),
        (-0.2, 0.3, 1),
        None,
        both_hands=1,
        swing=(19, 1, 4),
        hertz=1.3,
        spread=3,
    ),
    "punch": Act(
        "others",
        CHEST,
        (12, 22, 40),
        (0, 0.2, 1),
        None,
        both_hands=0.8,
        swing=(2, 4, 20),
        hertz=1.5,
        spread=3,
    ),
    "type": Act(
        "others",
        HIPS,
        (13, 16, 32),
        (-0.2, 0, 1),
        "book",
        both_hands=1,
        nod=(5, 25),
        spread=2.5,
        palm=UP,
    ),
    "talk": TALK,
    "fold": Act("nothing", CHEST, (-9, -3, 19), (-1, 0.1, -0.3), None, (1, -1, 0.3), 1),
    "pockets": Act(
        "nothing", HIPS, (17, 3, 8), (-0.4, -1, 0), None, (0.6, 0, -1), 0.9, nod=(-5, 25)
    ),
    "behind": Act("nothing", HIPS, (6, 2, -15), (-0.6, -1, 0), None, (1, 0, -0.6), 1, nod=(-5, 25)),
}


def perform(
    act: Act, lead: int, pose: Pose, times: np.ndarray, rng: np.random.Generator
) -> list[Mesh]:
    """Pose the arms and the head. Gives what the hands hold."""
    chest = pose.rotations[:, CHEST]
    nod, look = rng.uniform(*act.nod), rng.normal(0, 18)
    pose.rotations[:, NECK] = chest @ turn(0, nod / 2)
    pose.rotations[:, HEAD] = chest @ turn(1, look) @ turn(0, nod)
    sides = [lead, -lead] if rng.random() < act.both_hands else [lead]
    if len(sides) == 1 and act.joint == HEAD and rng.random() < TALKATIVE:
        _move_arms(TALK if rng.random() < 0.5 else EMPHASIS, pose, [-lead], times, rng)
    _move_arms(act, pose, sides, times, rng)
    if act.thing == "open book":
        return open_book(pose.rest, rng)
    return [held(act.thing, lead, pose.rest, rng)] if act.thing else []


def _move_arms(
    act: Act, pose: Pose, sides: list[int], times: np.ndarray, rng: np.random.Generator
) -> None:
    chest = pose.rotations[:, CHEST]
    phase = rng.uniform(0, 2 * np.pi) + times * 2 * np.pi * act.hertz * rng.uniform(0.6, 1.4)
    swing = act.swing + rng.exponential(FIDGET, 3) * (act.joint == CHEST)
    wrist = rng.normal(act.wrist, act.spread) + np.outer(np.sin(phase), swing)
    for side in sides:
        mirror = np.array([side, 1, 1])
        target = pose.beside(act.joint, (wrist + rng.normal(0, 0.8, 3)) * mirror)
        fingers = pose.rotations[:, act.joint] @ (rng.normal(act.fingers, 0.15) * mirror)
        pose.reach(ARM[side], target, chest @ (rng.normal(act.elbow, 0.2) * mirror), fingers)
        if act.palm:
            palm = pose.rotations[:, act.joint] @ (rng.normal(act.palm, 0.15) * mirror)
            _turn_hand(pose, side, fingers, palm)


def _turn_hand(pose: Pose, side: int, fingers: np.ndarray, palm: np.ndarray) -> None:
    along = unit(fingers) * side
    thumb = unit(np.cross(along, -palm))
    pose.rotations[:, HAND[side]] = np.stack([along, np.cross(thumb, along), thumb], axis=2)
