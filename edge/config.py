"""Reads the settings: flags over the environment over a TOML file."""

import difflib
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from pydantic_settings import EnvSettingsSource

from edge.errors import BadInput
from edge.settings import ENV_PREFIX, Settings

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

MAX_FILE_BYTES = 2**20
Model = TypeVar("Model", bound=BaseModel)


def load_settings(file: Path | None = None, flags: Mapping[str, Any] | None = None) -> Settings:
    values = merged(read_toml(file) if file else {}, _read_environment(), flags or {})
    return validated(Settings, values)


def validated(model: type[Model], values: Mapping[str, Any]) -> Model:
    for key in values:  # BaseSettings would take one such as `_env_file` as an order to itself
        if key not in model.model_fields:
            raise BadInput(_unknown(key, model))
    try:
        return model(**values)
    except ValidationError as error:
        # A misspelt key is the cause of the missing one, so it goes first.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise BadInput(_explain(first, model)) from None


def fields_of(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    """Every setting, by its dotted key."""
    for name, field in model.model_fields.items():
        kind: Any = field.annotation
        if hasattr(kind, "model_fields"):
            yield from fields_of(kind, f"{prefix}{name}.")
        elif hasattr(entry := (None, *get_args(kind))[-1], "model_fields"):  # a table of tables
            yield from fields_of(entry, f"{prefix}{name}.NAME.")  # type: ignore[arg-type]
        else:
            yield prefix + name, field


def suggestion(wrong: str, known: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(wrong, list(known), n=1, cutoff=0)
    return f"; did you mean {nearest[0]}?" if nearest else ""


def read_toml(file: Path) -> dict[str, Any]:
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise BadInput(f"{file} is over 1 MiB, too large for a settings file")
        return tomllib.loads(file.read_text("utf-8-sig"))
    except OSError as error:
        raise BadInput(f"cannot read {file}: {error.strerror}") from None
    except UnicodeError:
        raise BadInput(f"{file} is not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{file} is not valid TOML: {error}") from None


def _read_environment() -> dict[str, Any]:
    known = [ENV_PREFIX + key.upper().replace(".", "__") for key, _ in fields_of(Settings)]
    for name in map(str.upper, os.environ):
        table = name.removeprefix(ENV_PREFIX).split("__")[0].lower()
        if name.startswith(ENV_PREFIX) and table not in Settings.model_fields:
            raise BadInput(f"unknown environment variable {name}{suggestion(name, known)}")
    return EnvSettingsSource(Settings)()


def merged(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Later layers win, key by key. None means not given."""
    result: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            below = result.get(key, {})
            if isinstance(value, dict) and isinstance(below, dict):
                result[key] = merged(below, value)
            elif value is not None:
                result[key] = value
    return result


def _unknown(key: str, model: type[BaseModel]) -> str:
    known = [name for name, _ in fields_of(model)]
    leaf = key.rpartition(".")[2]
    leaf = "url" if leaf == "broker" else leaf  # the flag's name for it
    misplaced = [name for name in known if name.rpartition(".")[2] == leaf and "NAME" not in name]
    tables = {name.partition(".")[0] for name in known}
    return f"unknown setting {key}{suggestion(key, misplaced or [*known, *tables])}"


def _explain(error: Mapping[str, Any], model: type[BaseModel]) -> str:
    """Quotes no value, which might be a password."""
    key = ".".join(str(part) for part in error["loc"] if part != "[key]")
    if error["type"] == "extra_forbidden":
        return _unknown(key, model)
    reason = error["msg"].removeprefix("Value error, ").replace("Input should", "should")
    return f"bad setting {key}: {reason}" if key else f"bad setting {reason}"
