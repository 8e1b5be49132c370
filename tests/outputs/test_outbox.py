import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.outputs.mqtt.outbox import MAX_IN_MEMORY, Outbox
from edge.outputs.mqtt.spool import Letter, Spool


@pytest.fixture
def path(tmp_path):
    return tmp_path / "spool" / "gate.sqlite"


def outbox_at(path, max_bytes=2**24):
    return Outbox(Spool(path, max_bytes))


def letters(numbers):
    return [Letter("topic", f"{number:0250}") for number in numbers]


def fill(outbox, numbers):
    for letter in letters(numbers):
        outbox.put(letter, now=0)


def contents(outbox):
    found, number = [], 0
    while batch := outbox.starting_at(number, 500):
        found += [letter for _, letter in batch]
        number = batch[-1][0] + 1
    return found


@given(st.lists(st.tuples(st.sampled_from(["put", "ack", "wait", "restart"]), st.integers(1, 5))))
def test_it_is_a_queue_whatever_happens(steps):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "gate.sqlite")
        outbox, model = outbox_at(path), []
        for now, (step, count) in enumerate(steps):
            if step == "put":
                for letter in letters(range(10 * now, 10 * now + count)):
                    outbox.put(letter, now)
                    model.append(letter)
            elif step == "ack" and (sent := outbox.starting_at(0, count)):
                outbox.acknowledge(sent[-1][0])
                del model[: len(sent)]
            elif step == "wait":
                outbox.tend(now)
            elif step == "restart":
                assert outbox.close()
                outbox = outbox_at(path)
            assert (contents(outbox), len(outbox), outbox.dropped) == (model, len(model), 0)
        outbox.close()
        assert path.exists() == bool(model)


def test_the_disk_is_touched_only_for_a_letter_that_waits(own, path):
    outbox = own(outbox_at(path))
    fill(outbox, [0])
    outbox.tend(now=1)
    assert not path.parent.exists()
    outbox.tend(now=1.6)
    assert path.exists()


def assert_only_the_oldest_went(outbox, total):
    assert 0 < outbox.dropped < total
    assert contents(outbox) == letters(range(outbox.dropped, total))


def test_a_full_spool_drops_the_oldest(own, path):
    outbox = own(outbox_at(path, max_bytes=100_000))
    fill(outbox, range(2000))
    outbox.tend(now=2)
    assert_only_the_oldest_went(outbox, 2000)
    assert path.stat().st_size <= 100_000
    outbox.acknowledge(5)  # one that was in flight as it was dropped
    assert_only_the_oldest_went(outbox, 2000)


def test_a_full_disk_drops_the_oldest(tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", tmp_path]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small disk")
    try:
        with closing(outbox_at(tmp_path / "gate.sqlite")) as outbox:
            fill(outbox, range(1000))
            outbox.tend(now=2)
            with suppress(OSError):
                (tmp_path / "filler").write_bytes(bytes(2**20))
            assert shutil.disk_usage(tmp_path).free == 0
            fill(outbox, range(1000, 3000))
            outbox.tend(now=4)
        with closing(outbox_at(tmp_path / "gate.sqlite")) as resumed:
            assert contents(resumed) == letters(range(outbox.dropped, 3000))
            assert len(resumed) > 500
    finally:
        subprocess.run(["umount", tmp_path], check=True)


def test_with_no_disk_memory_is_bounded(caplog):
    outbox = outbox_at(Path(os.devnull, "gate.sqlite"))
    fill(outbox, range(MAX_IN_MEMORY + 7))
    assert_only_the_oldest_went(outbox, MAX_IN_MEMORY + 7)
    assert (outbox.dropped, outbox.close()) == (7, False)
    assert caplog.text.count("cannot use the spool") == 1


@pytest.mark.parametrize("fault", ["damaged", "newer"])
def test_an_unreadable_spool_is_kept_aside_and_a_new_one_begun(path, fault):
    path.parent.mkdir()
    if fault == "damaged":
        path.write_bytes(b"not a database" * 100)
    else:
        with closing(sqlite3.connect(path)) as db:
            db.execute("PRAGMA user_version = 2")
    before, outbox = path.read_bytes(), outbox_at(path)
    fill(outbox, [1])
    assert outbox.close()
    assert [aside.read_bytes() for aside in path.parent.glob("*.unreadable-*")] == [before]


def test_a_spool_that_rots_does_not_hold_up_newer_letters(own, path):
    outbox = own(outbox_at(path))
    fill(outbox, range(3000))
    outbox.tend(now=2)
    with path.open("r+b") as file:
        file.write(bytes(path.stat().st_size))
    fill(outbox, [3000])
    assert contents(outbox) + contents(outbox) == letters([3000])
    assert outbox.dropped == 3000


def test_two_processes_never_share_a_spool(own, path, caplog):
    first = own(outbox_at(path))
    fill(first, [1])
    first.tend(now=2)
    second = own(outbox_at(path))
    fill(second, [2])
    second.tend(now=2)
    assert (contents(first), contents(second)) == (letters([1]), letters([2]))
    assert "locked" in caplog.text
