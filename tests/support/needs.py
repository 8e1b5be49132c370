"""What a test needs beyond the checkout. Without it, it skips for users and fails in CI."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def missing(what):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")


def program(name):
    places = [os.environ["PATH"], "/usr/sbin", str(ROOT / ".cache/tools/bin")]
    return shutil.which(name, path=os.pathsep.join(places)) or missing(f"the program {name}")
