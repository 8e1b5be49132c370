import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.address import Address, hide_logins
from edge.config import load_settings
from edge.errors import BadInput
from edge.settings import Settings

SAMPLE = 'camera = "gate"\nsource = "a.mp4"\n\n[mqtt]\nurl = "mqtt://file"\nkeepalive = 7\n'


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8", **flags):
        (tmp_path / "site.toml").write_bytes(text.encode(encoding))
        return load_settings(tmp_path / "site.toml", flags)

    return load


def test_flags_beat_the_environment_which_beats_the_file(load, monkeypatch):
    monkeypatch.setenv("ACTIONEDGE_CAMERA", "yard")
    monkeypatch.setenv("ACTIONEDGE_LEVELS", "posture, gesture")
    monkeypatch.setenv("ACTIONEDGE_MQTT__URL", "mqtt://environment")
    monkeypatch.setenv("ACTIONEDGE_MQTT__PASSWORD", "123")
    monkeypatch.setenv("ACTIONEDGE_MQTT__USERNAME", "null")
    settings = load(SAMPLE, camera=None, mqtt={"url": "mqtts://flag"})
    assert (settings.source, settings.camera) == ("a.mp4", "yard")
    assert (settings.levels, settings.mqtt.keepalive) == (["posture", "gesture"], 7)
    assert settings.mqtt.address == Address("mqtts", "flag", 8883, "", "null", "123")


def test_a_file_from_notepad_reads_the_same(load):
    assert load(SAMPLE.replace("\n", "\r\n").rstrip(), "utf-8-sig") == load(SAMPLE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('camra = "a"', "unknown setting camra; did you mean camera?"),
        ('[mqqt]\nurl = "a"', "did you mean mqtt?"),
        ('[mqtt]\npasword = "hunter2"', "did you mean mqtt.password?"),
        ('[mqtt]\ncamera = "a"', "unknown setting mqtt.camera; did you mean camera?"),
        ('broker = "a"', "did you mean mqtt.url?"),
        ('_env_file = "a"', "unknown setting _env_file"),
        ('camera = "a+#"', "bad setting camera: 'a+#' is not 1 to 24"),
        ('camera = "gate\\n"', "bad setting camera"),
        ("budget = nan", "bad setting budget"),
        ("[vision]\nwidth = 1", "vision.width: should be greater than or equal to 160"),
        ('[mqtt]\npassword = ["hunter2"]', "bad setting mqtt.password"),
        ('[mqtt]\npassword = "hunter2', "not valid TOML"),
        ('[mqtt]\nurl = "mqtt://a:hunter2@b:99999"', "port"),
        ('[mqtt]\nurl = "mqtt://a:hunter2"', "port"),
        ('[mqtt]\nurl = "b:1883"', "expected mqtt://HOST[:PORT]"),
        ('[mqtt]\nurl = "mqtt://b"\npassword = "hunter2"', "needs a username"),
        (f'[mqtt]\nurl = "mqtt://b"\nca_file = "{__file__}"', "need an mqtts:// URL"),
        ('[mqtt]\npassword_file = "gone"', "cannot read the file gone"),
    ],
)
def test_a_bad_setting_is_named_and_no_password_is(load, text, message):
    with pytest.raises(BadInput, match=re.escape(message)) as refusal:
        load(text)
    assert "hunter2" not in str(refusal.value)


def test_other_encodings_and_missing_files_are_named(load, tmp_path):
    with pytest.raises(BadInput, match="save it as UTF-8"):
        load(SAMPLE, "utf-16")
    with pytest.raises(BadInput, match="No such file"):
        load_settings(tmp_path / "gone.toml")


def test_an_unknown_variable_is_an_error(monkeypatch):
    monkeypatch.setenv("ACTIONEDGE_MQTT_URL", "mqtt://a")
    with pytest.raises(BadInput, match="did you mean ACTIONEDGE_MQTT__URL"):
        load_settings()


def test_a_password_comes_from_a_systemd_credential(load, tmp_path, monkeypatch):
    (tmp_path / "secret").write_bytes("hunter2 ü\r\n".encode("utf-8-sig"))
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    settings = load(SAMPLE + 'username = "a"\npassword_file = "secret"')
    assert settings.mqtt.address.password == "hunter2 ü"
    assert "hunter2" not in repr(settings) + repr(settings.mqtt.address)


@given(st.text())
def test_any_host_name_makes_a_valid_camera_name(host):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("socket.gethostname", lambda: host)
        assert re.fullmatch("[A-Za-z0-9_-]{1,24}", Settings().camera)


@given(user=st.text(min_size=1), password=st.text(min_size=1))
def test_a_login_survives_its_url_and_can_be_hidden(user, password):
    address = Address("rtsp", "::1", 8554, "/a?b=c", user, password)
    assert Address.parse(address.url_with_login(), ("rtsp",)) == address
    assert hide_logins(address.url_with_login()) == "rtsp://***@[::1]:8554/a?b=c"


@pytest.mark.parametrize(
    ("url", "password", "path"),
    [
        ("admin:a@b#/:%@cam/s", "a@b#/:%", "/s"),
        ("cam:554/a@b", None, "/a@b"),
        ("cam/a@b", None, "/a@b"),
    ],
)
def test_an_unescaped_password_is_told_from_a_path(url, password, path):
    address = Address.parse(f"rtsp://{url}", ("rtsp",))
    assert (address.host, address.password, address.path) == ("cam", password, path)
