"""`manifest.json`: the models of a folder, what each reads and what it says."""

import hashlib
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from pydantic import Field, ValidationError, model_validator

import edge.models
from edge.errors import BadInput
from edge.options import Options

BUNDLED = Path(edge.models.__file__).parent

Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,23}$")]
Source = Literal["grey", "bdi", "mhi", "speed", "taken"]
Plane = Annotated[dict[Source, float], Field(min_length=1)]
Side = Annotated[int, Field(ge=8, le=256)]
Seconds = Annotated[float, Field(gt=0, le=5)]


class View(Options):
    """The window on a person that a net reads."""

    size: tuple[Side, Side]
    """Columns and rows."""
    span: float = Field(gt=0)
    """The window's height, in body heights."""
    centre: float = 0.5
    """Where the window's centre lies, from the top of the box (0) to its bottom (1)."""
    planes: list[Plane] = Field(min_length=1, max_length=4)
    """Each input plane, as a weighted sum of the scene's planes, the track's speed and a mark on
    everyone else who is tracked."""

    @property
    def seconds(self) -> float:
        """How far back it reads old frames."""
        return 0.0

    @property
    def close_up(self) -> bool:
        return self.span < 1

    def reads(self, source: Source) -> bool:
        return any(source in plane for plane in self.planes)


class MomentsView(Options):
    """The moments of a person's motion over several windows of time."""

    ages: list[Seconds] = Field(min_length=1, max_length=32)
    """The past frames to compare, newest first."""
    windows: list[Seconds] = Field(min_length=1, max_length=8)

    @property
    def seconds(self) -> float:
        return max(self.windows)

    close_up: ClassVar[bool] = False

    def reads(self, source: Source) -> bool:
        return source == "speed"


class File(Options):
    file: str = Field(pattern=r"^\w[\w.-]*$")
    sha256: str = ""

    def read(self, folder: Path) -> bytes:
        path = folder / self.file
        try:
            content = path.read_bytes()
        except OSError as error:
            raise BadInput(f"cannot read the model {path}: {error.strerror}") from error
        if hashlib.sha256(content).hexdigest() != self.sha256:
            raise BadInput(f"the model {path} does not match the checksum in its manifest")
        return content


class Model(File):
    view: View | MomentsView
    known_output: list[int] = Field(default_factory=list)
    """Its int8 answer to the test pattern, for the self-test."""


class Alarm(Options):
    """Labels that cost an operator dearly when they are wrong."""

    labels: list[Name]
    min_height: float
    """In the camera's own pixels. A smaller person gets the `otherwise` label."""
    min_seconds: float
    """How long the evidence must hold."""
    otherwise: Name


class Level(Model):
    labels: list[Name] = Field(min_length=2)
    """The net's outputs. `unknown` among them stands for none of the others."""
    default: bool = True
    refresh_seconds: float = Field(default=0.3, gt=0)
    settled_seconds: float = Field(default=1.2, gt=0)
    smoothing_seconds: float = Field(default=0.6, gt=0)
    max_aspect: float | None = None
    """A box that is wider than this many heights is someone lying down: `unknown`."""
    alarm: Alarm | None = None
    needs: dict[Name, dict[Name, list[Name]]] = Field(default_factory=dict)
    """For a label, the labels of other levels that it goes with."""

    def label_if_small(self, height: float) -> str | None:
        """What stands in for the alarms of someone too small to show one. None for anyone else."""
        alarm = self.alarm
        return alarm.otherwise if alarm and height < alarm.min_height else None


class Manifest(Options):
    version: Literal[1] = 1
    hog: File
    verifier: Model
    levels: dict[Name, Level]

    @model_validator(mode="after")
    def _names_exist(self) -> "Manifest":
        for name, level in self.levels.items():
            if name in RESERVED:
                raise ValueError(f"{name}: that name is taken")
            alarms = [*level.alarm.labels, level.alarm.otherwise] if level.alarm else []
            used = [(name, label) for label in [*alarms, *level.needs]]
            for partners in level.needs.values():
                used += [(other, label) for other in partners for label in partners[other]]
            for other, label in used:
                if other not in self.levels or label not in self.levels[other].labels:
                    raise ValueError(f"{name} names {other} = {label}, which does not exist")
        return self

    @classmethod
    def load(cls, folder: Path) -> "Manifest":
        path = folder / "manifest.json"
        try:
            return cls.model_validate_json(path.read_text("utf-8-sig", errors="replace"))
        except OSError as error:
            raise BadInput(f"cannot read {path}: {error.strerror}") from error
        except ValidationError as error:
            fault = error.errors()[0]
            where = "".join(f"{part}: " for part in fault["loc"])
            raise BadInput(f"{path}: {where}{fault['msg']}") from error

    @property
    def labels(self) -> dict[str, list[str]]:
        return {name: level.labels for name, level in self.levels.items()}

    def chosen(self, names: list[str] | None) -> dict[str, Level]:
        """The named levels, or else those that are on by default."""
        for name in names or []:
            if name not in self.levels:
                raise BadInput(
                    f"there is no level {name!r}; the models have {', '.join(self.levels)}"
                )
        return {
            name: level
            for name, level in self.levels.items()
            if (level.default if names is None else name in names)
        }

    def save(self, folder: Path) -> None:
        text = self.model_dump_json(indent=1, exclude_none=True)
        (folder / "manifest.json").write_text(text + "\n")


RESERVED = {
    *("v", "camera", "boot", "seq", "ts", "type", "id", "box", "confidence", "zones", "people"),
    *("frame", "x", "y", "w", "h", "hog", "verifier"),
}
"""Keys of payloads, columns of label files, and models that are no level."""
