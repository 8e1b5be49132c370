"""site.toml, and what the operating system is told of it."""

import base64
import configparser
import re

import pytest

from deploy.box.box_settings import BoxSettings
from deploy.box.site import Site
from edge.config import fields_of, load_settings
from edge.errors import BadInput
from tests.support.needs import ROOT

KEY = "ssh-ed25519 " + base64.b64encode(b"\0\0\0\x0bssh-ed25519\0\0\0 " + bytes(32)).decode()
WIFI = '[box.wifi]\nssid = "yard"\ncountry = "de"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('hostname = "x"', "did you mean box.hostname"),
        ("[camreas.gate]", "did you mean cameras"),
        ('[box]\ntimezon = "UTC"', "did you mean box.timezone"),
        ('[box]\ntimezone = "Mars/Olympus"', "box.timezone: expected a time zone"),
        ('[box]\nhostname = "a;b"', "box.hostname"),
        ('[box]\ntime_server = "a\\n[Time]"', "box.time_server"),
        ('[box]\nssh_keys = "~/.ssh/id_ed25519.pub"', "public key"),
        (f'[box]\nssh_keys = "{KEY}\\n{KEY}"', "public key"),
        ('[box.ethernet]\naddress = "192.0.2.5"', "prefix length"),
        ('[box.ethernet]\naddress = "192.0.2.0/24"', "first or last"),
        ('[box.ethernet]\naddress = "192.0.2.5/28"\ngateway = "192.0.2.99"', "outside"),
        ('[box.wifi]\nssid = "yard"', "country"),
        (WIFI + 'password = "hunter2"', "8 to 63"),
        (WIFI + 'password = "12345678"', "box.wifi is a factory default"),
        ('[mqtt]\nurl = "mqtt://u:Raspberry@h"', "mqtt is a factory default"),
        ('[capture]\nusername = "u"\npassword = "admin"', "capture is a factory default"),
        ('[capture]\npassword_file = "../pw"', "bare name"),
        ('[capture]\npassword_file = "pw"', "no pw beside"),
        ('[capture]\npassword_file = "Config.txt"', "needs the name"),
        ('[mqtt]\nspool_folder = "/tmp"', "spool_folder"),
        ('models = "ours"', "own copy"),
        ("cameras = 2", "a table"),
        ('[cameras."a b"]', "cameras.a b: bad setting camera"),
        ('[cameras.a]\nsource = "192.0.2.5/sub"', "cameras.a: set `source`"),
        ('[cameras.a]\nsource = "ftp://u:hunter2@h"', "bad source"),
        ('[cameras.a.box]\nhostname = "x"', "whole box"),
        ("preview.enabled = true\n[cameras.a]\n[cameras.b]", "preview.port"),
    ],
)
def test_a_mistake_is_named(settings, text, message):
    with pytest.raises(BadInput, match=re.escape(message)) as error:
        Site.load(settings(text))
    assert "hunter2" not in str(error.value)


def test_names_come_from_the_serial_number_unless_one_was_chosen(box, settings):
    release = box.machine.release("first")
    box.apply(release, settings(), None)
    assert box.machine.read("etc/hostname") == "actionedge-c0ffee42"
    assert box.machine.enabled == ["actionedge-c0ffee42"]
    (box.machine.root / "etc/hostname").write_text("from-imager\n")
    box.apply(release, settings(), None)
    assert box.machine.enabled == ["from-imager"]


def test_cameras_share_what_they_do_not_set(box, settings):
    text = """capture = {username = "u", password = "{serial}'\\"$x"}
        [cameras."gate-{serial}"]
        [cameras.yard]
        source = "csi"
        capture.max_fps = 5"""
    box.apply(box.machine.release("first"), settings(text), None)
    gate, yard = map(load_settings, box.good.cameras.values())
    assert box.machine.enabled == [gate.camera, yard.camera] == ["gate-c0ffee42", "yard"]
    assert (gate.capture.max_fps, yard.capture.max_fps, yard.source) == (None, 5, "csi")
    assert yard.capture.password.get_secret_value() == "{serial}'\"$x"


def test_the_network_is_set_and_its_secret_kept(box, settings):
    # The name, password and key are IEEE 802.11's test vector.
    text = f"""[box]
        ssh_keys = "{KEY} a laptop"
        timezone = "europe/berlin"
        wifi = {{ssid = "ThisIsASSID", password = "ThisIsAPassword", country = "de"}}
        ethernet = {{address = "192.0.2.5/24", gateway = "192.0.2.1", dns = ["192.0.2.2"]}}"""
    box.apply(box.machine.release("first"), settings(text), None)
    ethernet, wifi = files = sorted(box.machine.root.glob("etc/NetworkManager/*/*"))
    read = configparser.ConfigParser()
    read.read(ethernet)
    assert dict(read["ipv4"]) == {
        "method": "manual",
        "address1": "192.0.2.5/24",
        "gateway": "192.0.2.1",
        "dns": "192.0.2.2;",
    }
    assert (
        "psk=0dc0d6eb90555ed6419756b9a15ec3e3209b63df707dd508d14581f8982721af" in wifi.read_text()
    )
    private = [*files, box.good.config, box.good.folder / "host.json"]
    assert {path.stat().st_mode & 0o777 for path in private} == {0o600}
    commands = box.machine.read("commands")
    assert "do_wifi_country DE" in commands and "set-timezone Europe/Berlin" in commands
    assert "ThisIsAPassword" not in commands

    box.apply(box.good.release, settings(), None)
    assert not [*box.machine.root.glob("etc/NetworkManager/*/*"), *box.machine.root.rglob("*_keys")]


def test_the_manual_has_every_key_and_examples_that_work(tmp_path):
    page = (ROOT / "docs/deploy.md").read_text()
    keys = {key.rpartition(".")[2] for key, _ in fields_of(BoxSettings)}
    assert [key for key in keys if f"{key}`" not in page] == []
    for text in re.findall("```toml\n(.*?)```", page, re.DOTALL):
        (tmp_path / "site.toml").write_text(text.replace("ssh-ed25519 AAAA…", KEY))
        assert Site.load(tmp_path / "site.toml").cameras
