"""What a reader of the broker knows about every box. Any client may have sent any bytes."""

import re
from dataclasses import dataclass, field

from pydantic import ValidationError

from edge.messages import NAME_PATTERN, PAYLOADS, ROOT_TOPIC, Health, Message, State

MAX_BOXES = 10_000
MAX_PAYLOAD_BYTES = 65_536
_REMEMBERED_STREAMS = 8


@dataclass
class Box:
    status: str = "?"
    state: State | None = None
    health: Health | None = None
    missed: int = 0
    next_seq: dict[tuple[str, str], int] = field(default_factory=dict)
    """By topic and boot: a spool delivers an old boot's messages after a new one has begun."""


@dataclass(frozen=True)
class News:
    camera: str
    kind: str
    message: Message | str | None
    """None if it is malformed."""
    gap: int = 0
    """How many messages are missing before this one."""
    repeat: bool = False


class Fleet:
    def __init__(self) -> None:
        self.boxes: dict[str, Box] = {}

    def hear(self, topic: str, payload: bytes) -> News | None:
        """None for what is not ours, and for an empty payload, which clears a retained message."""
        ours = re.fullmatch(f"{ROOT_TOPIC}/({NAME_PATTERN})/({'|'.join(PAYLOADS)}|status)", topic)
        if not ours or not payload:
            return None
        camera, kind = ours.groups()
        message = _parse(kind, payload)
        if message is None:
            return News(camera, kind, None)
        box = self.boxes.pop(camera, None) or Box()
        self.boxes[camera] = box
        if len(self.boxes) > MAX_BOXES:
            del self.boxes[next(iter(self.boxes))]  # the longest silent
        if isinstance(message, str):
            box.status = message
        elif isinstance(message, State):
            box.state = message
        elif isinstance(message, Health):
            box.health = message
        else:
            ahead = _follow(box, (kind, message.boot), message.seq)  # type: ignore[attr-defined]
            return News(camera, kind, message, gap=max(ahead, 0), repeat=ahead < 0)
        return News(camera, kind, message)


def _parse(kind: str, payload: bytes) -> Message | str | None:
    if kind == "status":
        return payload.decode() if payload in (b"online", b"offline") else None
    if len(payload) > MAX_PAYLOAD_BYTES:
        return None
    try:
        return PAYLOADS[kind].model_validate_json(payload)
    except ValidationError:
        return None


def _follow(box: Box, stream: tuple[str, str], seq: int) -> int:
    """How far `seq` is ahead of what was expected."""
    expected = box.next_seq.pop(stream, seq)
    box.next_seq[stream] = max(expected, seq + 1)
    if len(box.next_seq) > _REMEMBERED_STREAMS:
        del box.next_seq[next(iter(box.next_seq))]
    box.missed += max(seq - expected, 0)
    return seq - expected
