"""The payloads that a box publishes. `python -m edge.messages` writes their JSON Schemas."""

import json
from datetime import datetime, timezone
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

ROOT_TOPIC = "actionedge"
NAME_PATTERN = "[A-Za-z0-9_-]{1,24}"
CAMERA_RULE = "camera"
SCHEMA_FOLDER = Path(__file__).with_name("schemas")

CameraState = Literal["ok", "down", "frozen", "blind"]
CameraFault = Literal["down", "frozen", "blind", "turned"]
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0)]
Box = Annotated[
    tuple[Share, Share, Share, Share],
    Field(description="Left, top, width and height as shares of the upright frame."),
]


def topic_of(camera: str, kind: str) -> str:
    return f"{ROOT_TOPIC}/{camera}/{kind}"


def timestamp(epoch_seconds: float) -> str:
    moment = datetime.fromtimestamp(round(epoch_seconds, 3), timezone.utc)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def heading(camera: str, boot: str, epoch_seconds: float) -> dict[str, Any]:
    """What every message starts with."""
    return {"v": 1, "camera": camera, "boot": boot, "ts": timestamp(epoch_seconds)}


class Message(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)

    v: Literal[1] = Field(description="The version of this format.")
    camera: str = Field(pattern=f"^{NAME_PATTERN}$")
    boot: str = Field(pattern=r"^[0-9a-f]{8}$", description="Names one run of the process.")
    ts: str = Field(json_schema_extra={"format": "date-time"}, description="UTC, by the box.")

    def to_json(self) -> str:
        """Leaves out what was never given, such as zones where there are none."""
        return self.model_dump_json(exclude_unset=True)


class Event(Message):
    """A person appeared, changed or left. Each level is a key whose value is its label."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, str] = Field(init=False)

    seq: Count = Field(description="Counts this boot's events from 0.")
    type: Literal["new", "update", "end"]
    id: int = Field(description="The person. Never reused within a boot.")
    box: Box
    confidence: dict[str, Share] = Field(description="For each level, how likely its label is.")
    zones: list[str] = Field(default=[], description="Where the feet are. Only if there are zones.")


class Alert(Message):
    """A rule came true or ceased to be."""

    seq: Count = Field(description="Counts this boot's alert messages from 0.")
    type: Literal["start", "end"]
    alert: str = Field(description="The same in a start and its end.")
    rule: str = Field(description="Its name in the settings, or `camera` for the camera's own.")
    id: int | None = Field(description="The person at the start, or the first of several.")
    seconds: float = Field(description="How long it has held.")
    zone: str | None = None
    line: str | None = None
    reason: CameraFault | None = None
    people: list[dict[str, Any]] = Field(default=[], description="Each as in the frames file.")
    test: bool = Field(default=False, description="Sent by `actionedge check --test-alert`.")


class OpenAlert(BaseModel):
    model_config = ConfigDict(defer_build=True)

    alert: str
    rule: str
    id: int | None


class State(Message):
    """Who is in view. The counts are null unless the camera is ok."""

    camera_state: CameraState
    people: Count | None
    labels: dict[str, dict[str, Count]] | None = Field(description="People by level and label.")
    zones: dict[str, Count] | None = Field(description="People by zone.")
    alerts: list[OpenAlert] = Field(description="Those that have started and not ended.")


class Health(Message):
    """How the box is doing. Rates and times cover the last 5 seconds."""

    camera_state: CameraState
    people: Count | None
    uptime_s: float
    fps: float = Field(description="Frames analysed a second.")
    latency_ms: float | None = Field(description="The pipeline's mean time for a frame.")
    latency_max_ms: float | None
    shed: Share = Field(description="The share of frames that put off work to keep the budget.")
    dropped_frames: Count = Field(description="Since boot: frames passed over for a newer one.")
    cpu_percent: float = Field(description="This process; 100 is one core.")
    memory_mb: float = Field(description="This process's resident memory, in MiB.")
    temperature_c: float | None = Field(description="The hottest sensor, if there is one.")
    throttling: list[str] | None = Field(description="Null where the board does not tell.")
    clock_synced: bool | None = Field(description="Whether the kernel's clock is synchronised.")
    backlog: Count = Field(description="Messages that the broker has yet to acknowledge.")
    dropped_events: Count = Field(description="Since boot: lost to a full spool, or refused.")
    name_conflict: bool = Field(description="Another box publishes under this camera's name.")


PAYLOADS: dict[str, type[Message]] = {
    "events": Event,
    "alerts": Alert,
    "state": State,
    "health": Health,
}
"""By the last level of their topic."""


def schemas() -> dict[str, dict[str, Any]]:
    made = {topic: model.model_json_schema() for topic, model in PAYLOADS.items()}
    made["status"] = {"title": "Status", "description": "Bare text.", "enum": ["online", "offline"]}
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {topic: dialect | schema for topic, schema in made.items()}


if __name__ == "__main__":
    for topic, schema in schemas().items():
        (SCHEMA_FOLDER / f"{topic}.json").write_text(json.dumps(schema, indent=2) + "\n")
