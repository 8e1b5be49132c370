import os
import socket

import pytest

from tests.support.broker import Broker
from tests.support.cameras import MjpegCamera
from tests.support.certificates import issue
from tests.support.process import free_port
from tests.support.scene import picture


@pytest.fixture
def check(start, clip):
    """The lines that say FAIL."""

    def check(source=clip, **settings):
        run = start("check", source, camera="gate", **settings)
        code, failures = run.wait(), [line for line in run.out.splitlines() if line[:4] == "FAIL"]
        assert (code, len(run.err.splitlines())) == ((1, 1) if failures else (0, 0)), run.err
        assert "hunter" not in run.out + run.err
        return "\n".join(failures)

    return check


def test_a_working_site_passes_and_its_readers_hear_no_event(check, own, broker, reader):
    assert check(own(MjpegCamera()).url, mqtt__url=broker.url) == ""
    assert {message.topic for message in reader.heard} <= {"actionedge/gate/check"}


def test_every_fault_is_listed_not_just_the_first(check):
    nobody = f"127.0.0.1:{free_port()}"
    settings = {"levels": "mood", "mqtt__url": f"mqtt://{nobody}", "mqtt__spool_folder": os.devnull}
    models, camera, broker, spool = check(f"rtsp://{nobody}/a", **settings).splitlines()
    assert "unknown level mood" in models
    assert "refused the connection" in camera
    assert "refused the connection" in broker
    assert "set mqtt.spool_folder" in spool


@pytest.mark.parametrize(
    ("draw", "fault"),
    [
        (lambda _: picture(5), "frozen"),
        (lambda i: picture(i) // 32, "blind"),
        (lambda i: picture(i) if i < 10 else None, "st"),  # stalled or stopped
    ],
)
def test_a_camera_that_shows_nothing(check, own, draw, fault):
    failure = check(own(MjpegCamera(draw)).url, capture__frozen_after=1, capture__timeout=2)
    assert f"is {fault}" in failure or f"video {fault}" in failure


def test_a_silent_broker(check, own):
    port = own(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
    assert "does not answer" in check(mqtt__url=f"mqtt://127.0.0.1:{port}", mqtt__keepalive=1)


def test_logins_and_topics(check, own, tmp_path):
    users = {"gate": "hunter2 @#%", "yard": "hunter3"}
    broker = own(Broker(tmp_path / "b", users=users, acl="pattern actionedge/%u/#\n")).start()

    def logged_in(user, password):
        return check(mqtt__url=broker.url, mqtt__username=user, mqtt__password=password)

    assert logged_in("gate", users["gate"]) == ""
    assert "refused the login" in logged_in("gate", "hunter4")
    assert "refused the topic" in logged_in("yard", users["yard"])


def test_certificates(check, own, broker, tmp_path):
    authority, stranger = issue(tmp_path, "ca"), issue(tmp_path, "stranger")
    server, client = issue(tmp_path, "server", "ca"), issue(tmp_path, "client", "ca")
    config = f"cafile {authority}\ncertfile {server}\nkeyfile {server.with_suffix('.key')}\n"
    secure = own(Broker(tmp_path / "secure", config + "require_certificate true")).start()
    right = {
        "url": f"mqtts://127.0.0.1:{secure.port}",
        "ca_file": authority,
        "cert_file": client,
        "key_file": client.with_suffix(".key"),
    }

    def changed(**changes):
        return check(**{f"mqtt__{key}": value for key, value in (right | changes).items() if value})

    assert changed() == ""
    assert "set mqtt.ca_file" in changed(ca_file=stranger)
    assert "set mqtt.ca_file" in changed(ca_file=None)
    assert "issued for" in changed(url=f"mqtts://localhost:{secure.port}")
    assert "client certificate" in changed(cert_file=None, key_file=None)
    assert "its unencrypted key" in changed(key_file=stranger.with_suffix(".key"))
    assert "this port has TLS" in changed(url=f"mqtts://127.0.0.1:{broker.port}")
    assert "may want mqtts://" in check(mqtt__url=secure.url)


def test_a_name_in_use_and_a_stranded_spool_are_warned_of(start, clip, broker, reader, tmp_path):
    reader.publish("actionedge/gate/status", "online", retain=True)
    (tmp_path / "gate@old_1883.sqlite").touch()
    run = start("check", clip, camera="gate", mqtt__url=broker.url, mqtt__spool_folder=tmp_path)
    assert run.wait() == 0
    assert "a box named gate is online" in run.out
    assert "gate@old_1883.sqlite is for another broker" in run.out
