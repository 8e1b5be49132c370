"""What must hold of any run's events."""


def story(events):
    return [(event["type"], event["id"], event["gesture"]) for event in events]


CLIP_STORY = [
    (kind, person, gesture)
    for person in (1, 2)
    for kind, gesture in (("new", "nothing"), ("update", "phoning"), ("end", "phoning"))
]


def without_repeats(events):
    first = {}
    for event in events:
        assert first.setdefault((event["boot"], event["seq"]), event) == event
    return list(first.values())


def assert_whole(events):
    """One run: no gap in `seq`, and each person is new, then updated, then ended."""
    assert events
    assert [event["seq"] for event in events] == list(range(len(events)))
    present, seen = set(), set()
    for event in events:
        assert event["id"] not in seen if event["type"] == "new" else event["id"] in present
        seen.add(event["id"])
        (present.remove if event["type"] == "end" else present.add)(event["id"])
    assert not present
