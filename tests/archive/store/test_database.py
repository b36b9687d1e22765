import re
import sqlite3
from functools import partial

import pytest

import install
from tdir_core.archive.records.photographs import read_photographs
from tdir_core.archive.store.database import DATABASE, FORMAT_VERSION, Store
from tdir_core.archive.store.errors import ArchiveError
from tdir_core.archive.upkeep.backups import Backups
from tdir_core.vision.encoder import DEFAULT_ENCODER


def test_a_folder_that_is_no_archive_is_refused_with_the_remedy(tmp_path):
    with pytest.raises(ArchiveError, match="tdir index PHOTOS"):
        Store(tmp_path)
    (tmp_path / DATABASE).write_text("not a database, though long enough to be taken for one" * 9)
    with pytest.raises(ArchiveError, match="cannot be read"):
        Store(tmp_path)


def test_a_newer_format_is_refused_and_left_as_it_is(sample_archive):
    db = sqlite3.connect(sample_archive / DATABASE)
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    db.close()
    before = (sample_archive / DATABASE).read_bytes()
    with pytest.raises(ArchiveError, match="Upgrade TDIR"):
        Store(sample_archive)
    assert (sample_archive / DATABASE).read_bytes() == before


class WithoutFts5(sqlite3.Connection):
    def executescript(self, script):
        return super().executescript(script.replace("fts5", "absent"))


@pytest.mark.parametrize(
    "lack",
    [
        ("sqlite_version_info", (3, 36, 0)),
        ("connect", partial(sqlite3.connect, factory=WithoutFts5)),
    ],
    ids=["too old", "no FTS5"],
)
def test_an_unfit_sqlite_is_refused_with_the_remedy(sample_archive, tmp_path, monkeypatch, lack):
    monkeypatch.setattr(sqlite3, *lack)
    remedy = r"SQLite 3\.37 or later.*a Python that brings its own"
    with pytest.raises(ArchiveError, match=remedy):
        Store(sample_archive)
    with pytest.raises(ArchiveError, match=remedy):
        Store.create(tmp_path / "new", DEFAULT_ENCODER, 1)
    with pytest.raises(ArchiveError, match=remedy):
        Backups(sample_archive).find_damage()
    assert not (tmp_path / "new").exists()
    assert re.search(remedy, install.why_unsupported())


def test_a_transaction_is_all_or_nothing(sample_archive):
    with Store(sample_archive) as store:
        revision = store.revision()
        with pytest.raises(ZeroDivisionError), store.transaction() as db:
            db.execute("DELETE FROM photographs")
            store.set("half", 1 / 0)
        assert (store.count(), store.revision()) == (60, revision)
        store.set("whole", 1)
        assert store.revision() != revision


def test_the_order_of_trust(sample_archive):
    undated, catalogued = 1, 2
    with Store(sample_archive) as store:

        def decide(photograph, kind, first, last):
            store.db.execute(
                "INSERT INTO decisions (batch, photograph_id, kind, year_from, year_to, made_by, "
                "made_at) VALUES (1, ?, ?, ?, ?, 'A', 'now')",
                (photograph, kind, first, last),
            )

        def standing(photograph):
            (found,) = read_photographs(store, [photograph])
            return found.date_source, found.year_from

        assert standing(undated)[0] == "estimate"
        for photograph in (undated, catalogued):
            decide(photograph, "accepted", 1911, 1922)
        assert standing(undated) == ("accepted_estimate", 1911)
        assert standing(catalogued) == ("catalogue", 1900)
        decide(catalogued, "typed", 1905, 1905)
        assert standing(catalogued) == ("archivist", 1905)
        store.db.execute("UPDATE decisions SET undone_at = 'later'")
        assert (standing(undated)[0], standing(catalogued)[0]) == ("estimate", "catalogue")
