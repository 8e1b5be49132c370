"""False people in an hour of rendered scenes in which nobody is."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from tqdm import tqdm

from convert.render.actors import Cast
from convert.render.lens import Lens
from convert.render.scenery import Scenery, noise
from convert.render.stage import Stage, camera
from edge.options import PipelineOptions
from edge.pipeline import Pipeline

SCENES, SECONDS, FPS, SHAPE = 60, 60, 10, (360, 640)


def study(data: Path, folder: Path, _: Path) -> None:
    material, rng = data / "material", np.random.default_rng(1)
    cast, scenery = Cast(material, held_out=True), Scenery.load(material)
    counts = {"light and noise": 0, "and a life-size poster": 0, "and things that pass": 0}
    pipeline, shown = Pipeline(PipelineOptions(models=folder)), 0
    for number in tqdm(range(SCENES), "scenes"):
        kind, ids = number % len(counts), set[int]()
        backdrop = scenery.backdrop(SHAPE, rng)
        if kind == 1:
            backdrop = _with_poster(backdrop, cast, rng)
        pipeline.reset()
        for frame, t in _frames(backdrop, scenery if kind == 2 else None, rng):
            people = pipeline.step(frame, t)
            ids.update(person.id for person in people)
            shown += bool(people)
        counts[list(counts)[kind]] += len(ids)
    for name, count in counts.items():
        print(
            f"{name:24}{count:4} false people in {SCENES * SECONDS / 60 / len(counts):.0f} minutes"
        )
    print(f"Somebody was reported in {shown / (SCENES * SECONDS * FPS):.1%} of the frames")


def _with_poster(backdrop: np.ndarray, cast: Cast, rng: np.random.Generator) -> np.ndarray:
    lens = camera(SHAPE[::-1], rng.uniform(0.4, 1.2), 900, 5)
    figure = cast.actor("stand", None, np.zeros(1), rng)
    figure.place(rng.uniform(-200, 200), 0, rng.normal(0, 30))
    stage = Stage(lens, np.array([0.1, 0.3, 0.3]), ambient=0.7, shadow=0)
    return stage.shoot(backdrop[..., None], [figure], 0).image[..., 0]


def _frames(
    backdrop: np.ndarray, traffic: Scenery | None, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, float]]:
    """Clouds pass all the time, and half-way a light is switched."""
    lens, clouds = Lens(SHAPE, rng), noise((SHAPE[0], 4 * SHAPE[1]), 200, rng) * 0.1 + 1
    switch = float(rng.choice([0.6, 0.85, 1.3]))
    for number in range(SECONDS * FPS):
        t, image = number / FPS, backdrop.copy()
        if traffic and t % 10 == 0:
            thing = traffic.thing(rng).reduced(rng.uniform(40, 160))
            row, speed = rng.uniform(80, 300), rng.uniform(90, 250)
        if traffic:
            thing.paste(image, t % 10 * speed - 120, row, len(thing.alpha))
        light = clouds[:, 3 * number : 3 * number + SHAPE[1]] * (switch if t > SECONDS / 2 else 1)
        yield lens.film(image * light), t
