"""New labels and new levels, which are only entries in the manifest."""

from pydantic import ValidationError

from edge.errors import BadInput
from edge.inference.manifest import Manifest

TEMPLATE = "posture"
"""A new level reads this one's window, and starts from its weights."""


def extended(manifest: Manifest, additions: list[str]) -> Manifest:
    """Each addition is `LEVEL=LABEL,LABEL`."""
    for addition in additions:
        name, _, labels = addition.lower().replace(" ", "").partition("=")
        data = manifest.model_dump()
        fresh = {"file": f"{name}.tflite", "view": data["levels"][TEMPLATE]["view"], "labels": []}
        level = data["levels"].setdefault(name, fresh)
        level["labels"] = list(dict.fromkeys([*level["labels"], *labels.split(",")]))
        try:
            manifest = Manifest.model_validate(data)
        except ValidationError as error:
            reason = error.errors()[0]["msg"]
            raise BadInput(f"cannot add {addition!r} as LEVEL=LABEL,LABEL: {reason}") from error
    return manifest
