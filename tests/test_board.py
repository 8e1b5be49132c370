import pytest

from edge import board


@pytest.fixture
def put(tmp_path, monkeypatch):
    monkeypatch.setattr(board, "SYS", tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))

    def put(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)

    return put


def test_a_plain_computer_tells_nothing(put):
    assert (board.temperature_c(), board.throttling()) == (None, None)


@pytest.mark.parametrize(
    ("bits", "flags"),
    [("0", []), ("50005", ["under-voltage", "throttled"]), ("20000", ["frequency capped earlier"])],
)
def test_a_raspberry_pi(put, bits, flags):
    put("vcgencmd", f"#!/bin/sh\necho throttled=0x{bits}")
    put("firmware/devicetree/base/model", "Raspberry Pi 4 Model B\0")
    assert (board.model(), board.throttling()) == ("Raspberry Pi 4 Model B", flags)


def test_a_jetson_with_an_unreadable_zone(put):
    put("class/hwmon/hwmon2/oc3_event_cnt", "4\n")
    put("class/thermal/thermal_zone0/temp", "48312\n")
    put("class/thermal/thermal_zone1/temp", "61540\n")
    put("class/thermal/thermal_zone2/temp/unreadable", "")
    assert (board.temperature_c(), board.throttling()) == (61.5, ["over-current earlier"])
