"""A dressed figure that does something, with the labels that say what."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from convert.data.still import CALM
from convert.render import props
from convert.render.exercises import EXERCISES, exercise
from convert.render.figures import load_bodies
from convert.render.gestures import ACTS, perform
from convert.render.mesh import Mesh
from convert.render.motion import MotionLibrary
from convert.render.skeleton import ARM, CHEST, HAND, HEAD, HIPS, LEFT, RIGHT, Pose, X, Y, turn
from convert.render.trunk import Trunk
from edge.person import UNKNOWN

WAYS = {
    "walk": ("standing", "walking"),
    "run": ("standing", "running"),
    "stand": ("standing", "stationary"),
    "busy": ("standing", "stationary"),
    "sit": ("sitting", "stationary"),
    "ride": ("sitting", "bicycling"),
    "lie": ("", "stationary"),
}
JOGGING = 315, 345
"""Between these speeds, in cm a second, jogging becomes running."""
BENT = 0.75
"""The cosine of a lean at which the head and the back hide what the hands do."""


@dataclass
class Actor:
    mesh: Mesh
    outfit: np.ndarray
    rest: np.ndarray
    transforms: np.ndarray
    """Moments by joints by 3 by 4: from the T pose to the world."""
    labels: dict[str, str]
    lead: int
    """The side of the hand that holds things."""
    furniture: Mesh | None = None
    """Stays when the actor is away, and is no part of their box."""

    def visible_gesture(self, heading: float) -> str:
        """A back raises no alarm, and a phone at the far ear teaches nothing."""
        gesture, angle = self.labels["gesture"], np.radians(heading)
        if gesture != "nothing" and np.cos(angle) < -0.25:
            return CALM if np.cos(angle) < -0.5 else ""
        return "" if gesture == "phoning" and self.lead * np.sin(angle) > 0.65 else gesture

    def landmarks(self) -> dict[str, np.ndarray]:
        """Where the parts that make a gesture are, at the last moment."""
        parts = {"head": (HEAD, Y * 6)}
        for side, name in ((self.lead, "lead"), (-self.lead, "free")):
            parts[f"{name} elbow"] = ARM[side] + 1, Y * 0
            parts[f"{name} hand"] = HAND[side], X * side * 9
        return {
            name: self.transforms[-1, joint] @ np.append(self.rest[joint] + offset, 1)
            for name, (joint, offset) in parts.items()
        }

    def place(self, x: float, z: float, heading: float, scale: float = 1.0) -> None:
        """Move them so that they are at (x, z) at time 0, turned by so many degrees."""
        self.transforms = turn(1, heading) * scale @ self.transforms
        self.transforms[..., 3] += (x, 0, z)


def _hands_raised(pose: Pose) -> bool:
    joints = pose.positions()[-1]
    rise = (joints[list(HAND.values())] - joints[HIPS]) @ pose.rotations[-1, CHEST, :, 1]
    return bool(rise.max() > 22)


def _activity(way: str, act: str | None, pose: Pose, times: np.ndarray) -> str:
    if act in EXERCISES:
        return act
    if way == "run":
        lately = np.argmin(np.abs(times + 0.3))
        speed = np.linalg.norm(pose.root[-1] - pose.root[lately]) / max(-times[lately], 0.01)
        return "jogging" if speed < JOGGING[0] else "running" if speed > JOGGING[1] else ""
    if way == "busy" or act in ("wave", "clap", "punch"):
        return ""  # too near to one of the exercises to be called none of them
    return "walking" if way == "walk" else UNKNOWN


class Cast:
    def __init__(self, material: Path, held_out: bool = False) -> None:
        self.bodies = load_bodies(material / "figures.zip", held_out)
        self.motions = MotionLibrary(material / "motion.zip", held_out)

    def actor(
        self,
        way: str,
        act: str | None,
        times: np.ndarray,
        rng: np.random.Generator,
        loop: str | None = None,
    ) -> Actor:
        """Someone who is at the origin and faces +Z at time 0. `loop` names a motion to repeat."""
        figure = self.bodies[rng.integers(len(self.bodies))].dressed(rng)
        parts = [figure.mesh, *props.accessories(figure.rest, rng)]
        times, lead = np.append(times, 0), int(rng.choice([LEFT, RIGHT]))
        if way == "ride":
            pose, bicycle = props.ride(figure.rest, times, rng)
            parts.append(bicycle)
            gesture = "nothing"
        else:
            motion, start = (self.motions.motions[loop], 0) if loop else self.motions.pick(way, rng)
            tempo = 1 if loop else rng.uniform(0.85, 1.3)
            pose, gesture = (
                motion.pose(figure.rest, start + times * tempo, bool(loop)),
                motion.gesture,
            )
            if way != "run" and _hands_raised(pose) != (gesture == "others"):
                gesture = ""  # a pause in a busy capture, or a fidget in an idle one
        if act in EXERCISES:
            exercise(act, pose, times, rng)
            gesture = "others"
        elif act:
            parts += perform(ACTS[act], lead, pose, times, rng)
            gesture = ACTS[act].label if pose.rotations[-1, CHEST, 1, 1] > BENT else ""
        elif way in ("walk", "stand") and rng.random() < 0.12:
            parts.append(props.held("bag", lead, figure.rest, rng))
        Trunk(figure.mesh, figure.rest).push_out_arms(pose)

        offsets = pose.positions() - np.einsum("fjab,jb->fja", pose.rotations, figure.rest)
        transforms = np.concatenate([pose.rotations, offsets[..., None]], axis=-1)
        origin, facing = pose.root[-1] * (1, 0, 1), pose.rotations[-1, HIPS, :, 2]
        heading = np.degrees(np.arctan2(facing[0], facing[2]))
        floor = np.zeros((len(times), 1, 3, 4))
        floor[..., :3] = turn(1, heading)
        floor[:, 0, :, 3] = pose.root * (1, 0, 1) if way == "ride" else origin
        transforms = np.concatenate([transforms, floor], axis=1)[:-1]
        transforms[..., 3] -= origin
        labels = dict(zip(("posture", "locomotion", "gesture"), (*WAYS[way], gesture), strict=True))
        labels["activity"] = _activity(way, act, pose, times)
        furniture = None
        if way in ("sit", "stand", "busy") and act not in EXERCISES:
            furniture = props.furniture(pose.root[-1, 1] if way == "sit" else None, rng)
        transforms = turn(1, -heading) @ transforms
        mesh = Mesh.joined(parts)
        return Actor(mesh, figure.outfit, figure.rest, transforms, labels, lead, furniture)
