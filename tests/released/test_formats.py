"""An archive or checkpoint stored by a release opens, whole, in every later one."""

import json
import shutil
from pathlib import Path

import pytest

from tdir_core import Archive
from tdir_core.archive.store import database
from tdir_core.model import checkpoint
from tests.released.freeze import contents

RELEASED = sorted(Path(__file__).parent.glob("format-*"))


@pytest.fixture(params=RELEASED, ids=lambda folder: folder.name)
def sample(request, tmp_path):
    """A copy, since opening may migrate it."""
    return shutil.copytree(request.param, tmp_path / "sample")


def assert_holds(found, stored, where):
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert_holds(found[key], value, f"{where}.{key}")
    elif isinstance(stored, list):
        for place, pair in enumerate(zip(found, stored, strict=True)):
            assert_holds(*pair, f"{where}[{place}]")
    else:
        expected = pytest.approx(stored, abs=0.01) if isinstance(stored, float) else stored
        assert found == expected, where


@pytest.mark.xfail(
    "\n## Unreleased\n" in (Path(__file__).parents[2] / "CHANGELOG.md").read_text("utf-8"),
    reason="a format is frozen when it is released",
    strict=True,
)
def test_todays_formats_have_a_sample():
    newest = RELEASED[-1]
    assert newest.name == f"format-{database.FORMAT_VERSION}"
    header = (newest / "head.safetensors").read_bytes()
    assert f'\\"format\\": {checkpoint.FORMAT_VERSION},'.encode() in header


def test_opens_whole(sample):
    stored = json.loads((sample / "contents.json").read_text("utf-8"))
    assert_holds(contents(sample), stored, "contents")


def test_can_be_searched_and_written(sample):
    with Archive.open(sample / "archive") as archive:
        best = archive.search("car", year=1921, words="liege", balance=1).matches[0]
        assert best.photograph.year_from <= 1921 <= best.photograph.year_to
        assert archive.lists.add("Exhibition", [best.photograph.id, 5]) == 1


@pytest.mark.parametrize("sample", RELEASED[1:], ids=lambda folder: folder.name)
def test_its_last_removal_can_still_be_undone(sample, tmp_path):
    """Format 1 kept no runs."""
    with Archive.open(shutil.copytree(sample / "archive", tmp_path / "archive")) as archive:
        archive.removal.undo_run()
        *_, returned = archive.photographs(archive.lists.members("Then and now"))
        assert (returned.file, archive.sources.count_removed()) == ("box 2/unwanted.jpg", 0)
        assert archive.objects(returned.id) and returned.year
