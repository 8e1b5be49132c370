"""The settings that the pipeline itself reads."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Options(BaseModel):
    """A table of settings, in which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class VisionOptions(Options):
    width: int = Field(
        default=640,
        ge=160,
        le=3840,
        description="People 24 px tall at this width are found. More finds smaller ones, slower.",
    )
    background: Literal["sigma-delta", "gmm"] = Field(
        default="sigma-delta",
        description="The background model. A Gaussian mixture costs several times more.",
    )


class PipelineOptions(Options):
    levels: list[str] | None = Field(
        default=None, description="The levels to label. By default, those the manifest turns on."
    )
    models: Path | None = Field(
        default=None, description="A folder of models with their manifest.json."
    )
    vision: VisionOptions = VisionOptions()
