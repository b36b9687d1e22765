import shutil

import pytest

from tdir_core import Archive
from tdir_core.archive.publishing import demo
from tdir_core.archive.publishing.demo_work import keep_demo_work


@pytest.fixture
def worked_on(tmp_path, monkeypatch):
    for variable, value in (("CACHE", tmp_path / "cache"), ("DATA", tmp_path / "data")):
        monkeypatch.setenv(f"TDIR_{variable}", str(value))
    monkeypatch.setenv("TDIR_DEMO_RIGHTS", "open")
    monkeypatch.setenv("TDIR_DEMO_PHOTOS", str(tmp_path / "none"))
    with Archive.open() as archive:
        archive.learning.set_automatic(False)
        ids = [each.id for each in archive.photographs()[:3]]
        archive.review.decide("typed", ids[:1], by="Ada", date_text="June 1949")
        archive.cataloguing.describe(ids[1:2], {"title": "Quayside"}, by="Ada")
        archive.lists.add("Fair", ids[::-1])
        archive.restrictions.set(ids[2:])
        archive.spans.set("collection", archive.collections()[0], "1900-1950")
        return archive.folder, work(archive)


def work(archive):
    listed = archive.photographs(archive.lists.members("Fair"))
    found = [match.photograph.file for match in archive.search(words="quayside").matches]
    facts = [(each.file, each.date_text, each.title, each.restricted) for each in listed]
    return facts, found, archive.spans.all(), archive.review.latest()


def test_work_on_the_demo_goes_into_each_new_edition(worked_on, tmp_path, monkeypatch):
    folder, before = worked_on
    for edition in range(2):
        (tmp_path / "schema.sql").write_text(f"-- edition {edition}")
        monkeypatch.setattr(demo, "SCHEMA", tmp_path / "schema.sql")
        with Archive.open() as archive:
            assert (archive.folder != folder, work(archive)) == (True, before)


def test_and_outlasts_an_emptied_cache(worked_on, tmp_path):
    folder, before = worked_on
    keep_demo_work(folder)
    shutil.rmtree(tmp_path / "cache")
    with Archive.open() as archive:
        assert work(archive) == before
