"""The product as users install it, on its real models, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.needs import ROOT, missing, program
from tests.support.process import eventually
from tests.support.truth import assert_whole


def call(*command, cwd=None):
    apart = os.environ | {"PYTHONPATH": ""}  # or the checkout may pass for the installed package
    done = subprocess.run(command, cwd=cwd, env=apart, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def environment(version, folder):
    """A new virtual environment's bin folder."""
    pyenv = Path(os.environ.get("PYENV_ROOT", "~/.pyenv")).expanduser()
    found = [*pyenv.glob(f"versions/{version}.*/bin/python"), shutil.which(f"python{version}")]
    call(found[0] or missing(f"Python {version}"), "-m", "venv", folder)
    return folder / "bin"


@pytest.fixture
def does_the_main_job(broker, reader, tmp_path):
    def does_the_main_job(programs, interpreter):
        assert "tensorflow" not in call(programs / "pip", "freeze")
        [package] = programs.parent.glob("lib/*/site-packages/edge")
        assert (package / "schemas/events.json").is_file()
        assert (package / "outputs/preview.html").is_file()
        job = package / "demo.mp4", "--broker", broker.url, "--camera", "gate"
        call(programs / "actionedge", "run", *job, cwd=tmp_path)
        eventually(lambda: "offline" in reader.on("status"))
        assert_whole(reader.on("events"))
        assert len({event["id"] for event in reader.on("events")}) >= 3
        (tmp_path / "slow.toml").write_text("budget = 10")
        selftest = programs / "actionedge", "selftest", "--json", "--config", "slow.toml"
        assert json.loads(call(*selftest, cwd=tmp_path))["interpreter"] == interpreter

    return does_the_main_job


def test_a_wheel_on_the_newest_python(does_the_main_job, tmp_path):
    programs = environment((ROOT / ".python-version").read_text().strip(), tmp_path / "venv")
    # A copy, since building leaves files behind.
    skipped = shutil.ignore_patterns(".*", "*.egg-info", "build", "out", "tests")
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=skipped)
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
    call(programs / "pip", "install", "--no-compile", *tmp_path.glob("*.whl"))
    does_the_main_job(programs, "ai-edge-litert")


def test_git_and_tflite_runtime_on_the_oldest_python(does_the_main_job, tmp_path):
    program("git")
    if not (ROOT / ".git").exists():
        missing("a git checkout")
    programs = environment("3.10", tmp_path / "venv")
    url = ROOT.as_uri().replace("file://", "git+file://localhost")  # an old pip demands a host
    call(programs / "pip", "install", "--no-compile", f"actionedge[tflite] @ {url}")
    call(programs / "pip", "uninstall", "--yes", "ai-edge-litert")
    does_the_main_job(programs, "tflite-runtime")
