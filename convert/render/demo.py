"""The bundled clip: a drawn courtyard in which people walk, run, ride, sit and phone."""

import subprocess
from pathlib import Path

import cv2
import numpy as np

from convert.render.actors import Actor, Cast
from convert.render.scenery import noise
from convert.render.stage import Stage, camera

SIZE, FPS, SECONDS = (640, 360), 15, 20
WALL = -520
WALK, STROLL, RUN = "f_walk_neutral_02", "m_walk_neutral_01", "m_run_neutral_01"

# Way, act, motion, and where they are at which second, with their heading.
SCRIPT = (
    ("sit", "text", "f_sit_chair_breathe_01", -235, 170, 0, 25),
    ("stand", "phone", "f_idle_neutral_01", 240, 190, 0, -25),
    ("walk", None, WALK, 0, -120, 5, 93),
    ("walk", None, STROLL, 0, -330, 7, -88),
    ("run", None, RUN, 0, -40, 10, -90),
    ("ride", None, None, 0, -230, 12.5, 90),
    ("walk", "pockets", STROLL, 0, -60, 15, 86),
    ("walk", None, WALK, 0, -380, 15.5, -92),
)


def _courtyard(lens: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    image = np.zeros((SIZE[1] * 2, SIZE[0] * 2, 3), np.uint8)

    def quad(
        corner: tuple[float, ...],
        along: tuple[float, ...],
        across: tuple[float, ...],
        colour: np.ndarray,
    ) -> None:
        corners = corner + np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) @ [along, across]
        x, y, depth = lens @ np.column_stack([corners, np.ones(4)]).T
        points = (np.stack([x, y], axis=1) / depth[:, None] * 32).astype(np.int32)
        cv2.fillConvexPoly(image, points, colour.tolist(), cv2.LINE_AA, shift=4)

    image[:] = 140, 146, 150
    for x in range(-1200, 1200, 80):
        for z in range(WALL, 500, 80):
            quad((x, 0, z), (78, 0, 0), (0, 0, 78), rng.normal(0, 3) + np.array([172, 180, 186]))
    quad((-1500, 0, WALL), (3000, 0, 0), (0, 600, 0), np.array([165, 192, 214]))
    quad((-1500, 0, WALL), (3000, 0, 0), (0, 30, 0), np.array([120, 132, 142]))
    for x in range(-1090, 1100, 330):
        quad((x, 90, WALL), (200, 0, 0), (0, 130, 0), np.array([235, 238, 240]))
        for pane in (6, 103):
            quad((x + pane, 96, WALL), (91, 0, 0), (0, 118, 0), np.array([170, 145, 118]))
    grain = noise(SIZE[::-1], 2, rng) * 1.5 + noise(SIZE[::-1], 60, rng) * 3
    return (
        cv2.resize(image, SIZE, interpolation=cv2.INTER_AREA).astype(np.float32) + grain[..., None]
    )


def render_demo(material: Path, path: Path, seed: int = 3) -> None:
    """Needs the ffmpeg program, since OpenCV's wheel writes no H.264."""
    rng, cast, times = np.random.default_rng(seed), Cast(material), np.arange(SECONDS * FPS) / FPS
    stage = Stage(camera(SIZE, 0.8, 850, 17), np.array([-0.22, 0.36, 0.27]), 0.72, 0.3, 1.2)
    backdrop = _courtyard(stage.camera, rng)
    actors: list[Actor] = []
    for way, act, motion, x, z, when, heading in SCRIPT:
        actors.append(cast.actor(way, act, times - when, rng, motion and f"rocketbox/{motion}.bvh"))
        actors[-1].place(x, z, heading)
    shots = (stage.shoot(backdrop, actors, moment).image for moment in range(len(times)))
    pixels = b"".join(cv2.convertScaleAbs(shot).tobytes() for shot in shots)
    raw = f"-f rawvideo -pix_fmt bgr24 -s {SIZE[0]}x{SIZE[1]} -r {FPS} -i -"
    encode = f"ffmpeg -v error -y {raw} -c:v libx264 -crf 21 -pix_fmt yuv420p -movflags faststart"
    subprocess.run([*encode.split(), str(path)], input=pixels, check=True)
