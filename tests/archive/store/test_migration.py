import shutil
import sqlite3
from contextlib import closing
from operator import attrgetter
from pathlib import Path

import pytest

from tdir_core import Archive
from tdir_core.archive.indexing.record_rules import renew_record
from tdir_core.archive.store import migration
from tdir_core.archive.store.database import DATABASE, FORMAT_VERSION, Store
from tdir_core.archive.store.errors import ArchiveError

FIRST = Path(__file__).parents[2] / "released" / "format-1" / "archive"


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(FIRST, tmp_path / "old")


def dump(file):
    with closing(sqlite3.connect(file)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0], list(db.iterdump())


def shape(store):
    return {key: migration._bare(sql) for key, sql in migration.statements(store.db).items()}


def test_an_upgraded_archive_has_the_shape_of_a_new_one_and_a_backup(old, tmp_path):
    before = dump(old / DATABASE)
    with Store(old) as store, Store.create(tmp_path / "new", store.encoder, 4) as new:
        assert shape(store) == shape(new)
        assert store.db.execute("PRAGMA foreign_key_check").fetchall() == []
        assert store.db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
    assert dump(old / DATABASE)[0] == FORMAT_VERSION
    assert dump(old / "archive.format-1.sqlite") == before


def test_a_table_that_changes_keeps_its_rows_their_order_and_its_next_id(
    old, tmp_path, monkeypatch
):
    schema = migration.SCHEMA.read_text("utf-8")
    for table in ("photographs", "lists"):
        schema = schema.replace(f"TABLE {table} (", f"TABLE {table} (later TEXT DEFAULT 'x',")
    monkeypatch.setattr(migration, "SCHEMA", tmp_path / "schema.sql")
    migration.SCHEMA.write_text(schema, "utf-8")
    with closing(sqlite3.connect(old / DATABASE)) as db, db:
        db.execute("UPDATE sqlite_sequence SET seq = 99 WHERE name = 'photographs'")
    with Store(old) as store:
        listed = store.db.execute("SELECT photograph_id, later FROM lists ORDER BY rowid")
        assert [*map(tuple, listed)] == [(5, "x"), (3, "x"), (8, "x")]
        assert (store.count(), len(store.entries(objects=False).ids)) == (60, 60)
        added = "INSERT INTO photographs (file, digest, width, height) VALUES ('a', 'a', 1, 1)"
        assert store.db.execute(added).lastrowid == 100
        store.db.execute("DELETE FROM photographs WHERE id = 5")
        assert len(store.entries([5]).ids) == 0


def test_an_upgrade_that_fails_changes_nothing(old, monkeypatch):
    def full(db):
        raise sqlite3.OperationalError("database or disk is full")

    before = dump(old / DATABASE)
    with monkeypatch.context() as patch:
        patch.setitem(migration._STEPS, 1, full)
        with pytest.raises(ArchiveError, match=r"disk is full\. It was not changed"):
            Store(old)
    assert dump(old / DATABASE) == before
    with Store(old) as store:
        assert store.count() == 60


def test_sources_are_kept_and_identical_files_are_joined(old):
    with closing(sqlite3.connect(old / DATABASE)) as db, db:
        # The seventh is restricted, the third is on a list, and both have decisions.
        db.execute(
            "UPDATE photographs SET digest = (SELECT digest FROM photographs WHERE id = 2) "
            "WHERE id IN (3, 7)"
        )
        db.execute(
            "UPDATE meta SET value = json_set(value, '$.columns', json('{\"title\": \"title\"}'), "
            "'$.years_from_names', json('true')) WHERE key = 'catalogue:1'"
        )
        decided = db.execute("SELECT count(*) FROM decisions WHERE photograph_id IN (2, 3, 7)")
        (decisions,) = decided.fetchone()
    with Archive.open(old) as archive:
        [folder] = archive.sources.added_folders()
        [catalogue] = folder.catalogues
        assert (folder.years_from_names, folder.photographs) == (True, 58)
        assert catalogue.location == Path("/photographs/list.csv")
        assert (catalogue.columns, catalogue.photographs) == ({"title": "title"}, 58)
        assert archive.catalogue_header() == ["file", "title", "date", "Place"]
        joined = archive.photograph(2)
        assert (joined.title, joined.restricted) == ("Scan 2", True)
        assert len(archive.review.history(2)) == decisions > 0
        assert (len(archive.sources.places(2)), archive.lists.members("Exhibition")) == (
            3,
            [5, 2, 8],
        )
        db = archive.store.db
        assert not any(renew_record(db, each.id) for each in archive.photographs())
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []


def test_visitors_see_nothing_until_an_upgraded_archive_is_rejudged(old):
    with Store(old) as store:
        assert Archive(store).for_visitors().photographs() == []
    with Archive.open(old) as archive:
        assert len(archive.for_visitors().photographs()) == 59


def test_a_demo_or_published_copy_of_format_2_gets_places_that_keep_its_records(tmp_path):
    folder = shutil.copytree(FIRST.parents[1] / "format-2" / "archive", tmp_path / "old")
    with closing(sqlite3.connect(folder / DATABASE)) as db, db:
        for table in ("listings", "places", "catalogues", "run_steps"):
            db.execute(f"DELETE FROM {table}")
    with Archive.open(folder) as archive:
        before = archive.photographs()
        assert all(archive.sources.places(each.id) for each in before if not each.missing)
        for each in before:
            renew_record(archive.store.db, each.id)
        said = attrgetter("title", "year_from", "year_to", "fields", "restricted", "back_id")
        assert [*map(said, archive.photographs())] == [*map(said, before)]
