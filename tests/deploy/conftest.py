import pytest

from deploy.box import services
from deploy.box.changes import Box
from tests.deploy.pretend import PretendMachine


@pytest.fixture
def box(tmp_path, monkeypatch) -> Box:
    """Real files under a folder, with pretend programs."""
    monkeypatch.setattr(services, "STEADY_SECONDS", 1)
    monkeypatch.setattr("time.sleep", lambda _: None)
    monkeypatch.setattr("os.sync", lambda: None)  # which would flush every disk of this computer
    monkeypatch.setattr("os.fsync", lambda _: None)
    return Box(PretendMachine.new(tmp_path / "box"))


@pytest.fixture
def settings(tmp_path):
    """Writes a site.toml that has a camera."""

    def settings(text="", folder=tmp_path, source="rtsp://127.0.0.1:9/sub"):
        (folder / "site.toml").write_text(f'source = "{source}"\n{text}')
        return folder / "site.toml"

    return settings
