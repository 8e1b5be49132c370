"""Counts what was said against what was true."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from convert.data.labels import Levels
from edge.person import UNKNOWN

MISSED = "not found"


@dataclass
class Tally:
    levels: Levels
    said: dict[tuple[str, str], Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """By level and true label."""
    claims: dict[tuple[str, str], list[tuple[float, bool]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    """By level and said label: each confidence, and whether it was right."""
    false_boxes: int = 0

    def add(self, level: str, truth: str | None, said: str, confidence: float = 0.0) -> None:
        if truth:
            self.said[level, truth][said] += 1
        self.claims[level, said].append((confidence, said == truth))

    def found(self, level: str, label: str) -> float:
        said = self.said[level, label]
        return 1 - said[MISSED] / said.total()

    def right(self, level: str, label: str) -> float:
        """Of those found."""
        said = self.said[level, label]
        return said[label] / max(said.total() - said[MISSED], 1)

    def average_precision(self, level: str, label: str) -> float:
        """The area under the envelope of precision against recall."""
        ranked = sorted(self.claims[level, label], key=lambda claim: claim[0], reverse=True)
        precisions = np.arange(1, sum(right for _, right in ranked) + 1) / np.array(
            [rank for rank, (_, right) in enumerate(ranked, 1) if right]
        )
        return float(
            np.maximum.accumulate(precisions[::-1]).sum() / self.said[level, label].total()
        )

    def seen(self) -> list[tuple[str, str]]:
        pairs = ((level, label) for level in self.levels for label in self.levels[level])
        return [pair for pair in pairs if self.said[pair]]

    def balanced(self) -> float:
        """The mean over the labels of the share that is both found and right."""
        return float(np.mean([self.found(*pair) * self.right(*pair) for pair in self.seen()]))

    def calibration(self) -> str:
        """How often labels were right, for each fifth of the range of confidence."""
        claims = [
            claim
            for (_, said), some in self.claims.items()
            if said not in (MISSED, UNKNOWN)
            for claim in some
        ]
        confidence, right = np.array(claims).T
        fifths = np.minimum(confidence * 5, 4).astype(int)
        return "\n".join(
            f"confidence {confidence[chosen].mean():.2f}: {right[chosen].mean():.2f} right"
            for chosen in (fifths == fifth for fifth in np.unique(fifths))
        )

    def table(self) -> str:
        lines = [f"{'label':24}{'count':>7}{'found':>7}{'right':>7}{'AP':>7}"]
        for pair in self.seen():
            figures = (self.found(*pair), self.right(*pair), self.average_precision(*pair))
            cells = "".join(f"{figure:7.2f}" for figure in figures)
            lines.append(f"{'/'.join(pair):24}{self.said[pair].total():7}{cells}")
        return "\n".join(lines)

    def draw(self, folder: Path, prefix: str) -> None:
        """A confusion matrix for each level: true labels down, said labels across."""
        folder.mkdir(parents=True, exist_ok=True)
        for level, labels in self.levels.items():
            columns = list(dict.fromkeys([*labels, UNKNOWN, MISSED]))
            rows = [[level, *columns]]
            shares = np.zeros((len(labels) + 1, len(columns) + 1, 1))
            for number, label in enumerate(labels, 1):
                counts = [self.said[level, label][column] for column in columns]
                rows.append([label, *map(str, counts)])
                shares[number, 1:, 0] = np.divide(counts, max(sum(counts), 1))
            width, height = 24 + 9 * max(map(len, rows[0])), 44
            picture = (
                (255 - shares * (20, 90, 170)).astype(np.uint8).repeat(height, 0).repeat(width, 1)
            )
            for y, row in enumerate(rows):
                for x, text in enumerate(row):
                    origin = x * width + 10, y * height + 27
                    cv2.putText(
                        picture,
                        text,
                        origin,
                        cv2.FONT_HERSHEY_SIMPLEX,
                        0.5,
                        (0, 0, 0),
                        1,
                        cv2.LINE_AA,
                    )
            cv2.imencode(".png", picture)[1].tofile(folder / f"{prefix}-{level}.png")
