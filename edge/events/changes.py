"""The differences between successive lists of people."""

from typing import Any, Literal

from edge.person import Person

Change = tuple[Literal["new", "update", "end"], Person]


def changes(before: list[Person], after: list[Person]) -> list[Change]:
    """Those who left come first, as they were last seen."""
    known = {person.id: person for person in before}
    present = {person.id for person in after}
    found: list[Change] = [("end", person) for person in before if person.id not in present]
    for person in after:
        if person.id not in known:
            found.append(("new", person))
        elif person.labels != known[person.id].labels:
            found.append(("update", person))
    return found


def describe(person: Person) -> dict[str, Any]:
    """A person as events and the frames file give them."""
    left, top, width, height = (round(float(share), 3) for share in person.box)
    # Rounding both up could push the far edge out of the frame.
    box = left, top, min(width, round(1 - left, 3)), min(height, round(1 - top, 3))
    confidence = {level: round(float(p), 2) for level, p in person.confidence.items()}
    return {"id": person.id, "box": box, **person.labels, "confidence": confidence}
