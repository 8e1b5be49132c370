"""Decides when a rule's alerts start and end."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from edge.capture.frame import Frame
from edge.config import suggestion
from edge.errors import BadInput
from edge.events.visitors import GRACE, Visitor
from edge.person import Person
from edge.site import Rule

Levels = Mapping[str, Sequence[str]]


@dataclass(eq=False)
class Case:
    """One spell for which a rule holds."""

    rule: str
    since: float
    last_true: float
    people: list[Person]
    raised: bool = False
    reason: str | None = None


class Judge:
    """A rule for one person has a case for each. A rule for several has one case in all."""

    def __init__(self, name: str, rule: Rule, levels: Levels) -> None:
        self._name, self._rule, self._labels = name, rule, rule.labels
        self._refuse_unknown_labels(levels)
        self._cases: dict[Visitor | None, Case] = {}
        self._last_raised = -math.inf

    def raised(self, visitors: list[Visitor], frame: Frame) -> list[Case]:
        """The cases whose alert should be open now."""
        rule, t = self._rule, frame.t
        self._cases = {k: case for k, case in self._cases.items() if t - case.last_true <= GRACE}
        for key, people in self._groups(visitors, frame).items():
            case = self._cases.setdefault(key, Case(self._name, t, t, people))
            case.last_true, case.people = t, people
            due = t - case.since >= rule.min_seconds and t - self._last_raised >= rule.cooldown
            if due and not case.raised:
                case.raised, self._last_raised = True, t
        return [case for case in self._cases.values() if case.raised]

    def _groups(self, visitors: list[Visitor], frame: Frame) -> dict[Visitor | None, list[Person]]:
        rule, matching = self._rule, list(filter(self._matches, visitors))
        if len(matching) < rule.min_count or not rule.is_armed(datetime.fromtimestamp(frame.wall)):
            return {}
        if rule.min_count > 1:
            return {None: [visitor.person for visitor in matching]}
        return {visitor: [visitor.person] for visitor in matching}

    def _matches(self, visitor: Visitor) -> bool:
        rule, labels = self._rule, visitor.person.labels
        return (
            visitor.moved  # a poster or a coat on a hook never does
            and rule.zone in (None, *visitor.zones)
            and rule.line in (None, *visitor.crossed)
            and all(labels[level] in wanted for level, wanted in self._labels.items())
        )

    def _refuse_unknown_labels(self, levels: Levels) -> None:
        for level, labels in self._labels.items():
            key = f"rules.{self._name}.{level}"
            if level not in levels:
                hint = suggestion(level, [*levels, *Rule.model_fields])
                raise BadInput(f"{key} is neither a setting nor a level that is on{hint}")
            for label in labels or [""]:
                if label not in levels[level]:
                    known = ", ".join(levels[level])
                    raise BadInput(f"bad setting {key}: {label!r} is not one of {known}")
