"""Picks the likeliest labels that go together."""

import math
from collections.abc import Mapping
from itertools import product

from edge.actions.belief import Belief
from edge.inference.manifest import Level
from edge.person import UNKNOWN

LOYALTY = 2.0
"""Another label must be this many times likelier to replace the present one."""


class Conflicts:
    def __init__(self, levels: Mapping[str, Level]) -> None:
        self._forbidden = {
            ((name, label), (other, clash))
            for name, level in levels.items()
            for label, partners in level.needs.items()
            for other in partners.keys() & levels.keys()
            for clash in set(levels[other].labels) - set(partners[other])
        }
        self._implied = {
            (name, label): [(other, only[0]) for other, only in partners.items() if len(only) == 1]
            for name, level in levels.items()
            for label, partners in level.needs.items()
        }
        tied = {name for pair in self._forbidden for name, _ in pair}
        together = tuple(name for name in levels if name in tied)
        self._groups = {name: together if name in tied else (name,) for name in levels}
        self._allowed = {
            group: [
                labels
                for labels in product(*(levels[name].labels for name in group))
                if self._forbidden.isdisjoint(product(zip(group, labels, strict=True), repeat=2))
            ]
            for group in self._groups.values()
        }

    def implied(self, level: str, beliefs: Mapping[str, Belief]) -> bool:
        """Whether a settled label leaves this level no choice, as walking does to posture."""
        own = level, beliefs[level].label
        return any(
            belief.settled and own in self._implied.get((name, belief.label), ())
            for name, belief in beliefs.items()
        )

    def settle(self, level: str, beliefs: Mapping[str, Belief]) -> None:
        """Decide a level that has news, together with those tied to it."""
        group = self._groups[level]
        members = [beliefs[name] for name in group]
        allowed = self._allowed[group]
        chances, appeals = [], []
        for labels in allowed:
            chance = appeal = 1.0
            for belief, label in zip(members, labels, strict=True):
                if belief.chances:
                    chance *= belief.chances.get(label, 0.0)
                    appeal *= LOYALTY if label == belief.label else 1
            chances.append(chance)
            appeals.append(chance * appeal)
        best = allowed[appeals.index(max(appeals))]
        total = math.fsum(chances) or 1.0
        for place, belief in enumerate(members):
            backing = sum(
                p
                for p, labels in zip(chances, allowed, strict=True)
                if labels[place] == best[place]
            )
            belief.label = best[place] if belief.chances else UNKNOWN
            belief.confidence = backing / total * sum(belief.chances.values())
