"""`actionedge selftest`: is this box fast enough, and for how much?"""

import json
import os
import time
from array import array
from collections import defaultdict
from contextlib import closing
from threading import Event
from typing import Any

import numpy as np
import psutil

from edge import board
from edge.capture.frame import Source
from edge.capture.sources import open_source
from edge.commands.run import make_pipeline, views
from edge.errors import Failure
from edge.inference import interpreter
from edge.person import Person
from edge.pipeline import Pipeline
from edge.settings import Settings

_LIVE_SECONDS = 20.0
_USABLE_CPU = 0.8
_WARM_SLOWDOWN = 1.25


class Trial:
    """Runs frames through the pipeline and keeps their times, in milliseconds."""

    def __init__(self, settings: Settings, pipeline: Pipeline) -> None:
        self.settings, self.pipeline = settings, pipeline
        self.totals = array("f")
        self.stages: dict[str, array[float]] = defaultdict(lambda: array("f"))
        self.decoding = self.video_seconds = 0.0
        self.people = self.shed = self.rss = 0
        self.size = (0, 0)

    def play(self, source: Source, stop: Event, until: float) -> None:
        first, t, frames, decoded = None, 0.0, 0, self.decoding
        for view in views(self.settings, source, self.pipeline):
            frame = view.frame
            if frame.down and (frame.problem or frames):
                raise Failure(f"camera {frame.problem or 'stalled'}")
            if view.camera_state == "frozen":
                raise Failure("the camera is frozen")
            if frame.index is not None:
                first = frame.t if first is None else first
                t, frames = frame.t - first, frames + 1
            if frame.image is not None and view.latency is not None:
                self._count(frame.image, view.latency, view.people)
            if stop.is_set() or (self.totals and time.monotonic() >= until):
                break
        self.decoding = decoded + 1000 * source.decode_seconds
        self.video_seconds += t + (t / (frames - 1) if frames > 1 else 1 / source.fps)
        self.pipeline.reset()

    def _count(self, image: np.ndarray, latency: float, people: list[Person]) -> None:
        self.totals.append(1000 * latency)
        for stage, seconds in self.pipeline.budget.stages.items():
            self.stages[stage].append(1000 * seconds)
        self.people += len(people)
        self.shed += self.pipeline.budget.shed
        if len(self.totals) % 50 == 1:
            self.size = image.shape[1], image.shape[0]
            self.rss = max(self.rss, psutil.Process().memory_info().rss)


def selftest(settings: Settings, stop: Event, seconds: float | None, as_json: bool) -> None:
    result = _summarise(_try(settings, stop, seconds), settings.budget * 1000)
    result["advice"] = _advise(result, timed=seconds is not None and seconds >= 60)
    print(json.dumps(result) if as_json else _table(result), flush=True)
    if not result["within_budget"]:
        raise Failure(f"p99 is {result['p99_ms']} ms, over the budget of {result['budget_ms']} ms")


def _try(settings: Settings, stop: Event, seconds: float | None) -> Trial:
    with closing(open_source(settings)) as source:
        trial = Trial(settings, make_pipeline(settings, source))
        trial.pipeline.check_models()
        seconds = seconds or (_LIVE_SECONDS if source.live else None)
        until = time.monotonic() + (seconds or float("inf"))
        trial.play(source, stop, until)
    while seconds and time.monotonic() < until and not stop.is_set():
        with closing(open_source(settings)) as source:
            trial.play(source, stop, until)
    if not trial.totals:
        raise Failure("stopped before the first frame")
    return trial


def _spread(times: "array[float]", frames: int) -> dict[str, float]:
    """A stage took no time in the frames that skipped it."""
    every = np.pad(np.asarray(times), (0, frames - len(times)))
    figures = every.mean(), *np.percentile(every, (95, 99))
    return {key: _ms(x) for key, x in zip(("mean_ms", "p95_ms", "p99_ms"), figures, strict=True)}


def _ms(milliseconds: Any) -> float:
    return round(float(milliseconds), 3)


def _summarise(trial: Trial, budget_ms: float) -> dict[str, Any]:
    frames = len(trial.totals)
    total = _spread(trial.totals, frames)
    stages = {name: _spread(times, frames) for name, times in trial.stages.items()}
    load = (sum(trial.totals) + trial.decoding) / 1000 / trial.video_seconds
    cores, people, quarter = os.cpu_count() or 1, trial.people / frames, max(frames // 4, 1)
    fit_in_memory = 1 + psutil.virtual_memory().available // trial.rss
    return {
        "frames": frames,
        **total,
        "budget_ms": _ms(budget_ms),
        "within_budget": total["p99_ms"] <= budget_ms,
        "rss_mb": round(trial.rss / 2**20, 1),
        "decode_ms": _ms(trial.decoding / frames),
        "stages": {name: spread["mean_ms"] for name, spread in stages.items()},
        "stage_spreads": stages,
        "first_quarter_ms": _ms(np.mean(trial.totals[:quarter])),
        "last_quarter_ms": _ms(np.mean(trial.totals[-quarter:])),
        "shed": round(trial.shed / frames, 3),
        "size": trial.size,
        "fps": round(frames / trial.video_seconds, 1),
        "load": round(load, 3),
        "keeps_up": load <= 1,
        "mean_people": round(people, 1),
        # Charging the whole frame to its people errs on the low side.
        "max_people": int(people * budget_ms / max(total["p99_ms"], 0.001)) if people else None,
        "max_cameras": min(int(cores * _USABLE_CPU / load), fit_in_memory) if load <= 1 else 0,
        "board": board.model(),
        "cores": cores,
        "interpreter": interpreter.NAME,
        "temperature_c": board.temperature_c(),
        "throttling": board.throttling(),
    }


def _advise(result: dict[str, Any], timed: bool) -> list[str]:
    advice = []
    if not result["within_budget"]:
        advice.append("Lower vision.width or label fewer levels; else labels will refresh late.")
    if not result["keeps_up"] and result["decode_ms"] <= result["mean_ms"]:
        affordable = max(int(result["fps"] * _USABLE_CPU / result["load"]), 1)
        advice.append(f"Set the camera's frame rate, or capture.max_fps, to {affordable}.")
    if result["decode_ms"] > result["mean_ms"] and (
        result["size"][0] > 960 or not result["keeps_up"]
    ):
        advice.append("Decoding costs most: use the camera's sub-stream, about 640 pixels wide.")
    if result["throttling"]:
        advice.append("The board reports throttling: check its power supply and its cooling.")
    if timed and result["last_quarter_ms"] > _WARM_SLOWDOWN * result["first_quarter_ms"]:
        advice.append("It slowed during the test. If the scene was no busier, add cooling.")
    return advice


def _table(result: dict[str, Any]) -> str:
    def row(name: str, spread: dict[str, float]) -> str:
        return f"{name:<14}" + "".join(f"{spread[f'{k}_ms']:9.2f}" for k in ("mean", "p95", "p99"))

    temperature, throttling = result["temperature_c"], result["throttling"]
    crowd = "" if result["max_people"] is None else "; people in one: about {max_people}"
    facts = {
        "board": "{board}, cores: {cores}".format(**result),
        "models": "give their known outputs on {interpreter}".format(**result),
        "video": "{size[0]}x{size[1]}, {frames} frames at {fps} a second, {mean_people} people"
        " on average".format(**result),
        "memory": "{rss_mb} MiB".format(**result),
        "temperature": "no sensor" if temperature is None else f"{temperature} C",
        "throttling": "not reported" if throttling is None else ", ".join(throttling) or "none",
        "load": "{load:.0%} of one core, with decoding: ".format(**result)
        + ("keeps up" if result["keeps_up"] else "falls behind"),
        "room for": ("such cameras: {max_cameras}" + crowd).format(**result),
        "verdict": ("PASS" if result["within_budget"] else "FAIL")
        + ": p99 is {p99_ms:.1f} ms, and the budget {budget_ms:g} ms".format(**result),
    }
    return "\n".join(
        [
            f"{'ms a frame':<14}{'mean':>9}{'p95':>9}{'p99':>9}",
            *(row(name, spread) for name, spread in result["stage_spreads"].items()),
            row("pipeline", result),
            f"{'decoding':<14}{result['decode_ms']:9.2f}\n",
            *(f"{name:<14}{fact}" for name, fact in facts.items()),
            *(f"{'advice':<14}{advice}" for advice in result["advice"]),
        ]
    )
