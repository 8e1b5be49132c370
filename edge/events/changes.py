"""The differences between successive lists of people."""

from typing import Any, Literal, NamedTuple

from edge.person import Person

Kind = Literal["new", "update", "end"]


class Sighting(NamedTuple):
    person: Person
    zones: tuple[str, ...] = ()


def changes(before: list[Sighting], after: list[Sighting]) -> list[tuple[Kind, Sighting]]:
    """Those who left come first, as they were last seen."""
    known = {person.id: (person.labels, zones) for person, zones in before}
    present = {person.id for person, _ in after}
    found: list[tuple[Kind, Sighting]] = [("end", s) for s in before if s.person.id not in present]
    for sighting in after:
        person = sighting.person
        if person.id not in known:
            found.append(("new", sighting))
        elif (person.labels, sighting.zones) != known[person.id]:
            found.append(("update", sighting))
    return found


def describe(person: Person) -> dict[str, Any]:
    """A person as events and the frames file give them."""
    left, top, width, height = (round(float(share), 3) for share in person.box)
    # Rounding both up could push the far edge out of the frame.
    box = left, top, min(width, round(1 - left, 3)), min(height, round(1 - top, 3))
    confidence = {level: round(float(p), 2) for level, p in person.confidence.items()}
    return {"id": person.id, "box": box, **person.labels, "confidence": confidence}
