import os
from contextlib import ExitStack, closing
from pathlib import Path

from edge.cli import LIBRARY_ENVIRONMENT

os.environ.update(LIBRARY_ENVIRONMENT)  # before anything loads OpenCV

import pytest
from hypothesis import settings

from tests.support.broker import Broker, Reader
from tests.support.needs import ROOT, missing
from tests.support.process import Product
from tests.support.scene import write_clip

settings.register_profile("quick", deadline=None, derandomize=True, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared() -> Path:
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        missing("the folder ../shared")
    return folder


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path):
    """Keeps the user's settings out of the tests, and the tests' spools out of the user's home."""
    for name in list(os.environ):
        if name.startswith("ACTIONEDGE_") or name in ("STATE_DIRECTORY", "CREDENTIALS_DIRECTORY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture
def own():
    """Closes what it is given when the test ends, last first."""
    with ExitStack() as stack:
        yield lambda thing: stack.enter_context(closing(thing))


@pytest.fixture(scope="session")
def clip(tmp_path_factory) -> Path:
    """Three seconds in which two figures cross, one after the other."""
    return write_clip(tmp_path_factory.mktemp("clip") / "clip.avi")


@pytest.fixture
def broker(own, tmp_path) -> Broker:
    return own(Broker(tmp_path / "broker")).start()


@pytest.fixture
def reader(own, broker) -> Reader:
    return own(Reader(broker))


@pytest.fixture
def start(own):
    """Starts the real command line, on the scripted pipeline."""
    return lambda *arguments, **options: own(Product(*arguments, **options))
