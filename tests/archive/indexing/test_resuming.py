"""A run that is killed, or runs out of disk, must lead to the same archive as an unbroken one."""

import random
import signal
import sys
from dataclasses import replace

import pytest

from tdir_core.archive.indexing import index
from tests.archive.indexing import mishaps
from tests.scans import contents, put, query

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL and file limits")
COUNT = 320


@pytest.fixture
def options(options, photos, no_copies):
    files = {f"box {n % 7}/{n}.jpg": n for n in range(COUNT)}
    rows = "".join(f"{name},Scan {n},{1900 + n % 90}\n" for name, n in files.items() if n % 3)
    put(photos, files | {"last/bad.jpg": "junk", "list.csv": f"file,title,date\n{rows}"})
    return replace(options, catalogue=photos / "list.csv")


@pytest.fixture
def unbroken(photos, options, tmp_path):
    index(tmp_path / "unbroken", photos, options)
    return contents(tmp_path / "unbroken")


def test_killed_at_twenty_random_moments(run, archive, photos, options, unbroken):
    chance, reached = random.Random(0), []
    moments = [("Finding photographs", 0)] * 2 + [
        (stage, left)
        for stage in ("Encoding photographs", "Finding objects")
        for left in range(COUNT, 40, -32)
    ]
    assert len(moments) == 20
    for stage, left in moments:
        moment = stage, left, chance.uniform(0, 0.15)
        assert (
            mishaps.exit_code(mishaps.killed, archive, photos, options, *moment) == -signal.SIGKILL
        )
        reached += query(archive, "SELECT count(*), total(objects_sought) FROM photographs")
    assert any(0 < photographs < COUNT for photographs, _ in reached)
    assert any(0 < sought < COUNT for _, sought in reached)
    run()
    assert query(archive, "PRAGMA integrity_check") == [("ok",)]
    assert contents(archive) == unbroken


def test_out_of_disk(run, archive, photos, options, unbroken):
    for room in (20_000, 600_000):  # first for no archive at all, then for part of one
        code = mishaps.exit_code(mishaps.out_of_room, archive, photos, options, room)
        assert code == mishaps.REFUSED
    assert 0 < run().indexed < COUNT
    assert contents(archive) == unbroken
