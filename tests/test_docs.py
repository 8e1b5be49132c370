"""The manual's examples work, and it leaves no setting out."""

import json
import re

import jsonschema
import pytest

from edge.config import fields_of, load_settings
from edge.events.reporter import Reporter
from edge.messages import Health, schemas
from edge.settings import Settings
from tests.support.needs import ROOT
from tests.support.scene import LEVELS


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text()


def blocks(name, language):
    found = re.findall(f"```{language}\n(.*?)```", page(name), re.DOTALL)
    assert found
    return found


@pytest.mark.parametrize("name", ["settings", "mqtt", "alerts", "integration"])
def test_example_settings_are_accepted(name, tmp_path):
    for text in blocks(name, "toml"):
        (tmp_path / "site.toml").write_text(text)
        settings = load_settings(tmp_path / "site.toml")
        assert Reporter(settings, LEVELS).camera == settings.camera


def test_example_payloads_match_their_schemas():
    examples = blocks("mqtt", "json") + blocks("alerts", "json")
    for topic, example in zip(("events", "state", "alerts"), examples, strict=True):
        jsonschema.validate(json.loads(example), schemas()[topic])


def test_every_setting_and_health_figure_is_listed():
    assert [key for key, _ in fields_of(Settings) if f"`{key}`" not in page("settings")] == []
    assert [key for key in Health.model_fields if f"`{key}`" not in page("mqtt")] == []
