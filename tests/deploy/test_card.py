"""Settings that a technician leaves on the boot partition."""

import os

import pytest

from deploy.box.card import apply_from_card
from edge.config import load_settings
from edge.errors import Failure

TEXT = """camera = "yard"
source = "csi"
[mqtt]
url = "mqtt://broker"
username = "ü"
password = "hunter22"
"""


@pytest.fixture
def card(box, settings):
    box.apply(box.machine.release("first"), settings('camera = "gate"'), None)
    return box.machine.root / "boot/firmware"


@pytest.mark.parametrize("name", ["site.toml", "SITE.TOML", "Site.toml.txt"])
def test_a_file_from_notepad_is_taken_and_overwritten(box, card, name, caplog):
    caplog.set_level("INFO")
    (card / name).write_text(TEXT, "utf-8-sig", newline="\r\n")
    os.link(card / name, blocks := card.parent / "blocks")
    apply_from_card(box, box.good.release)
    assert box.machine.running == {"yard": "first"}
    assert load_settings(box.good.cameras["yard"]).mqtt.username == "ü"
    assert not (card / name).exists()
    assert not any(blocks.read_bytes())
    report = (card / "actionedge-report.txt").read_bytes()
    assert report.startswith(b"OK") and b"verdict  PASS\r\n" in report


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (TEXT.encode("utf-16"), "save it as UTF-8"),
        (TEXT.replace("username", "usrname").encode(), "did you mean mqtt.username"),
        (TEXT.replace('22"', "22").encode(), "not valid TOML"),
        (b"", "set `source`"),
    ],
)
def test_a_bad_file_stays_with_its_reason_and_the_old_settings_run(box, card, content, reason):
    (card / "site.toml").write_bytes(content)
    with pytest.raises(Failure):
        apply_from_card(box, box.good.release)
    report = (card / "actionedge-report.txt").read_text()
    assert report.startswith("FAILED") and reason in report and "hunter22" not in report
    assert (card / "site.toml").read_bytes() == content
    assert box.machine.running == {"gate": "first"}


def test_two_files_are_not_guessed_between(box, card):
    for name in ("site.toml", "site.toml.txt"):
        (card / name).write_text(TEXT)
    with pytest.raises(Failure, match="remove one"):
        apply_from_card(box, box.good.release)


def test_models_alone_keep_the_settings(box, card):
    (card / "site-models").mkdir()
    (card / "site-models/manifest.json").write_text("ours")
    apply_from_card(box, box.good.release)
    assert (load_settings(box.good.cameras["gate"]).models / "manifest.json").read_text() == "ours"
    assert not (card / "site-models").exists()
