"""Measures how the box is doing."""

import time
from typing import Any

import psutil

from edge import board
from edge.budget import Budget
from edge.capture.frame import Source
from edge.events.reporter import Report


class HealthMeter:
    def __init__(self, source: Source, budget: Budget) -> None:
        self._source, self._budget = source, budget
        self._process = psutil.Process()
        self._process.cpu_percent()  # the first call only starts the count
        self._start = self._since = time.monotonic()
        self._latencies: list[float] = []
        self._shed = 0

    def count(self, report: Report) -> None:
        if report.view.latency is not None:
            self._latencies.append(1000 * report.view.latency)
            self._shed += self._budget.shed

    def read(self) -> dict[str, Any]:
        """Covers the time since the last reading."""
        now, latencies, shed = time.monotonic(), self._latencies, self._shed
        period, frames = now - self._since, len(latencies)
        self._since, self._latencies, self._shed = now, [], 0
        return {
            "uptime_s": round(now - self._start, 1),
            "fps": round(frames / period, 1),
            "latency_ms": round(sum(latencies) / frames, 1) if frames else None,
            "latency_max_ms": round(max(latencies), 1) if frames else None,
            "shed": round(shed / frames, 3) if frames else 0,
            "dropped_frames": self._source.dropped,
            "cpu_percent": self._process.cpu_percent(),
            "memory_mb": round(self._process.memory_info().rss / 2**20, 1),
            "temperature_c": board.temperature_c(),
            "throttling": board.throttling(),
            "clock_synced": board.clock_synced(),
        }
