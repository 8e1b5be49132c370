"""Measures how the box is doing."""

import time
from collections import deque
from typing import Any, NamedTuple

import psutil

from edge import board
from edge.budget import Budget
from edge.capture.frame import Source
from edge.events.reporter import Report

WINDOW = 5.0


class _Sample(NamedTuple):
    when: float
    cpu_seconds: float
    latency: float | None = None
    shed: bool = False


class HealthMeter:
    """Rates and times cover the last `WINDOW` seconds, however often they are read."""

    def __init__(self, source: Source, budget: Budget) -> None:
        self._source, self._budget = source, budget
        self._start = time.monotonic()
        self._samples = deque([_Sample(self._start, time.process_time())])

    def count(self, report: Report) -> None:
        now, samples = time.monotonic(), self._samples
        samples.append(_Sample(now, time.process_time(), report.view.latency, self._budget.shed))
        while now - samples[1].when > WINDOW:
            samples.popleft()

    def read(self) -> dict[str, Any]:
        first, *later = self._samples
        now = time.monotonic()
        period = max(now - first.when, 1.0)  # a shorter one, at the start, says nothing
        latencies = [1000 * sample.latency for sample in later if sample.latency is not None]
        shed, frames = sum(s.shed for s in later if s.latency is not None), len(latencies)
        return {
            "uptime_s": round(now - self._start, 1),
            "fps": round(frames / period, 1),
            "latency_ms": round(sum(latencies) / frames, 1) if frames else None,
            "latency_max_ms": round(max(latencies), 1) if frames else None,
            "shed": round(shed / frames, 3) if frames else 0,
            "dropped_frames": self._source.dropped,
            "cpu_percent": round(100 * (time.process_time() - first.cpu_seconds) / period, 1),
            "memory_mb": round(psutil.Process().memory_info().rss / 2**20, 1),
            "temperature_c": board.temperature_c(),
            "throttling": board.throttling(),
            "clock_synced": board.clock_synced(),
        }
