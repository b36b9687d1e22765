"""Tests that mount a small disk and fill it. test_disks.py runs them where they may mount."""

import errno
import shutil
import subprocess
import sys

import httpx
import pytest
from click.testing import CliRunner

from tdir_app.cli import main
from tdir_core import Archive
from tdir_core.archive.store.database import DATABASE, Store
from tdir_core.archive.store.errors import ArchiveError
from tests.serving import serving


@pytest.fixture
def disk(tmp_path, monkeypatch):
    """It is the home folder too."""
    folder = tmp_path / "disk"
    folder.mkdir()
    monkeypatch.setenv("TDIR_DATA", str(folder / "data"))
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder], check=True)
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    with pytest.raises(OSError) as raised, (disk / "filler").open("ab", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))
    assert raised.value.errno == errno.ENOSPC


def make_room(disk):
    (disk / "filler").unlink()


def tdir(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def test_it_is_searched_and_takes_changes_once_there_is_room(sample_archive, disk):
    folder = shutil.copytree(sample_archive, disk / "archive")
    fill(disk)
    with Archive.open(folder) as archive:
        assert archive.search("car", year=1940).matches
        assert archive.store.revision() == archive.store.revision()
        assert "takes no changes until there is room" in archive.warning
        with pytest.raises(ArchiveError, match=r"Nothing was changed.*disk is full"):
            archive.review.decide("typed", [1], by="Ada", date_text="1930")
        make_room(disk)
        archive.review.decide("typed", [1], by="Ada", date_text="1931")
        assert not (archive.warning or archive.read_only)
    with Archive.open(folder) as archive:
        assert archive.photograph(1).date_text == "1931"


def test_the_commands_and_the_page_work(sample_archive, disk, tmp_path):
    folder = shutil.copytree(sample_archive, disk / "archive")
    fill(disk)
    assert "car/" in tdir("search", "--what", "car", "--archive", folder)
    tdir("export", "--archive", folder, "--to", tmp_path / "all.csv")
    assert (tmp_path / "all.csv").read_text("utf-8").count("car/") >= 20
    said = tdir("check", "--archive", folder)
    assert "is sound" in said and "not backed up" in said and "disk is full" in said
    with serving(folder) as address, httpx.Client(base_url=address, timeout=None) as web:
        assert web.get("/").status_code == 200
        assert web.get("/api/search?what=car").json()["matches"]


def test_the_page_can_be_loaded_with_no_room_for_temporary_files(disk, monkeypatch):
    fill(disk)
    monkeypatch.setenv("TMPDIR", str(disk))
    program = (
        f"import tempfile; tempfile._candidate_tempdir_list = lambda: [{str(disk)!r}]; "
        "from tdir_app.cli import main; main.callback(); import tdir_app.server"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_what_a_crash_left_in_the_log_is_read_and_kept(sample_archive, disk, monkeypatch):
    with Store(sample_archive) as store:
        store.set("in the log", 1)
        folder = shutil.copytree(
            sample_archive, disk / "archive", ignore=shutil.ignore_patterns("*-shm")
        )
    monkeypatch.setenv("TDIR_CACHE", str(disk / "cache"))
    fill(disk)
    with Store(folder) as store:
        assert store.get("in the log") == 1
        with pytest.raises(ArchiveError, match=r"there is room\. After that, start TDIR again"):
            store.set("later", 2)
    assert "is sound" in tdir("check", "--archive", folder)
    make_room(disk)
    with Store(folder) as store:
        store.set("later", 2)
        assert store.get("in the log") == 1


def test_a_disk_that_fills_during_the_work_loses_nothing(sample_archive, disk):
    folder = shutil.copytree(sample_archive, disk / "archive")
    with Store(folder) as store:
        store.set("before", "x" * 500_000)
        fill(disk)
        with pytest.raises(ArchiveError, match="full"):
            store.set("during", "x" * 500_000)
    assert (folder / f"{DATABASE}-wal").stat().st_size
    with Store(folder) as store:
        assert store.read_only and store.get("before")
        make_room(disk)
        store.set("after", 1)
    with Store(folder) as store:
        assert store.get("before") and store.get("after") and not store.get("during")
