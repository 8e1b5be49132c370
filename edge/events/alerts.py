"""One `start` and one `end` for each case that a rule, or the camera itself, raises."""

import itertools
from collections.abc import Callable
from typing import Any, Literal

from edge.capture.condition import FAULT_AFTER
from edge.capture.frame import Frame
from edge.events.changes import describe
from edge.events.rules import Case, Judge, Levels
from edge.events.visitors import Visitor
from edge.messages import CAMERA_RULE, Alert, CameraFault, OpenAlert
from edge.settings import Settings


class Alerts:
    def __init__(
        self, settings: Settings, levels: Levels, heading: Callable[[Frame], dict[str, Any]]
    ) -> None:
        self._rules, self._heading = settings.rules, heading
        self._judges = [Judge(name, rule, levels) for name, rule in settings.rules.items()]
        self._camera_case: Case | None = None
        self._starts: dict[Case, Alert] = {}
        self._seq = itertools.count()

    @property
    def open(self) -> list[OpenAlert]:
        return [OpenAlert(alert=a.alert, rule=a.rule, id=a.id) for a in self._starts.values()]

    def update(
        self, frame: Frame, visitors: list[Visitor], fault: CameraFault | None
    ) -> list[Alert]:
        raised = [case for judge in self._judges for case in judge.raised(visitors, frame)]
        if fault:
            since = frame.t - FAULT_AFTER
            case = self._camera_case or Case(CAMERA_RULE, since, since, [], reason=fault)
            case.last_true = frame.t
            raised.append(case)
        self._camera_case = case if fault else None
        return self._announce(frame, raised)

    def finish(self, frame: Frame) -> list[Alert]:
        return self._announce(frame, [])

    def _announce(self, frame: Frame, raised: list[Case]) -> list[Alert]:
        alerts = [self._message(frame, case, "end") for case in self._starts if case not in raised]
        self._starts = {case: start for case, start in self._starts.items() if case in raised}
        for case in raised:
            if case not in self._starts:
                self._starts[case] = self._message(frame, case, "start")
                alerts.append(self._starts[case])
        return alerts

    def _message(self, frame: Frame, case: Case, kind: Literal["start", "end"]) -> Alert:
        heading, seq, start = self._heading(frame), next(self._seq), self._starts.get(case)
        rule, first = self._rules.get(case.rule), case.people[0] if case.people else None
        details = {
            "zone": rule and rule.zone,
            "line": rule and rule.line,
            "reason": case.reason,
            "people": [describe(person) for person in case.people],
        }
        return Alert(
            **heading,
            seq=seq,
            type=kind,
            alert=start.alert if start else f"{heading['boot']}-{seq}",
            rule=case.rule,
            id=start.id if start else first.id if first else None,
            seconds=round(case.last_true - case.since, 1),
            **{key: value for key, value in details.items() if value},  # type: ignore[arg-type]
        )
