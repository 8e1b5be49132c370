"""Home Assistant's device discovery. Its entities read the topics that every reader gets."""

import json
from typing import Any, get_args

from edge.events.rules import Levels
from edge.messages import CAMERA_RULE, CameraState, topic_of
from edge.settings import Settings

STATUS_TOPIC = "homeassistant/status"
_DIAGNOSTICS = {
    "fps": {"name": "Frame rate", "unit_of_measurement": "fps"},
    "latency_ms": {"name": "Latency", "unit_of_measurement": "ms", "device_class": "duration"},
    "cpu_percent": {"name": "CPU", "unit_of_measurement": "%"},
    "memory_mb": {"name": "Memory", "unit_of_measurement": "MiB", "device_class": "data_size"},
    "temperature_c": {
        "name": "Temperature",
        "unit_of_measurement": "°C",
        "device_class": "temperature",
    },
    "dropped_events": {"name": "Dropped events"},
}


def discovery(settings: Settings, levels: Levels) -> tuple[str, str]:
    """The topic and the payload to retain."""
    camera, device = settings.camera, f"actionedge_{settings.camera}"
    components = _entities(settings, levels)
    payload = {
        "device": {"identifiers": [device], "name": camera, "model": "actionedge"},
        "origin": {"name": "actionedge"},
        "availability_topic": topic_of(camera, "status"),
        "state_topic": topic_of(camera, "state"),
        "components": {key: c | {"unique_id": f"{device}_{key}"} for key, c in components.items()},
    }
    return f"homeassistant/device/{device}/config", json.dumps(payload)


def _entities(settings: Settings, levels: Levels) -> dict[str, dict[str, Any]]:
    entities = {
        "occupancy": _flag("Occupancy", _if_seeing("'ON' if value_json.people else 'OFF'"))
        | {"device_class": "occupancy"},
        "people": _count("People", "people"),
        "camera_state": {
            "platform": "sensor",
            "name": "Camera",
            "value_template": "{{ value_json.camera_state }}",
            "device_class": "enum",
            "options": list(get_args(CameraState)),
            "entity_category": "diagnostic",
        },
    }
    for level, labels in levels.items():
        for label in labels:
            path = f"labels['{level}']['{label}']"
            entities[f"label_{level}_{label}"] = _count(f"{level.capitalize()} {label}", path)
    for zone in settings.zones:
        entities[f"zone_{zone}"] = _count(f"Zone {zone}", f"zones['{zone}']")
    for rule in (CAMERA_RULE, *settings.rules):
        is_open = f"'{rule}' in value_json.alerts | map(attribute='rule') | list"
        entities[f"rule_{rule}"] = _flag(f"Alert {rule}", f"{{{{ 'ON' if {is_open} else 'OFF' }}}}")
    for key, details in _DIAGNOSTICS.items():
        entities[key] = {
            "platform": "sensor",
            "state_topic": topic_of(settings.camera, "health"),
            "value_template": f"{{{{ value_json.{key} }}}}",
            "state_class": "measurement",
            "entity_category": "diagnostic",
            **details,
        }
    return entities


def _if_seeing(expression: str) -> str:
    """Home Assistant shows None as unknown, so a blind camera is not an empty scene."""
    return f"{{{{ ({expression}) if value_json.camera_state == 'ok' else None }}}}"


def _count(name: str, path: str) -> dict[str, Any]:
    template = _if_seeing(f"value_json.{path}")
    return {
        "platform": "sensor",
        "name": name,
        "value_template": template,
        "state_class": "measurement",
    }


def _flag(name: str, template: str) -> dict[str, Any]:
    return {"platform": "binary_sensor", "name": name, "value_template": template}
