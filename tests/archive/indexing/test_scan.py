import os
import random
import shutil

import pytest
from click.testing import CliRunner
from PIL import Image

from tdir_app.cli.forget import command as forget
from tdir_core.archive.indexing.removal import Removal
from tdir_core.archive.records.previews import original, preview, thumbnail
from tdir_core.archive.store.database import Store
from tdir_core.archive.store.errors import ArchiveError
from tdir_core.errors import TdirError
from tdir_core.files import digest_of
from tests.scans import photographs, put, query


def ids(archive):
    return {file: each.id for file, each in photographs(archive).items() if not each.missing}


@pytest.fixture
def indexed(run, photos, archive):
    """a.jpg, b.jpg and box/c.jpg, with ids 1 to 3; the archivist has dated a.jpg."""
    put(photos, {"a.jpg": 1, "b.jpg": 2, "box/c.jpg": 3})
    run()
    query(
        archive,
        "INSERT INTO decisions (batch, photograph_id, kind, year_from, year_to, made_by, made_at) "
        "VALUES (1, 1, 'typed', 1931, 1931, 'me', 'today')",
    )


pytestmark = pytest.mark.usefixtures("indexed")


def test_a_renamed_file_keeps_its_id_and_decision(run, photos, archive):
    (photos / "a.jpg").rename(photos / "box/harbour.jpg")
    report = run()
    assert (report.indexed, report.moved, report.missing, report.objects_sought) == (0, 1, 0, 0)
    moved = photographs(archive)["box/harbour.jpg"]
    assert (moved.id, moved.year, moved.date_source) == (1, 1931, "archivist")


def test_files_that_swap_names_keep_their_own_ids(run, photos, archive):
    put(photos, {"a.jpg": 2, "b.jpg": 1})
    assert run().indexed == 0
    assert ids(archive) == {"a.jpg": 2, "b.jpg": 1, "box/c.jpg": 3}


def test_a_moved_folder_is_the_same_folder(run, photos, archive, tmp_path):
    shutil.move(photos, tmp_path / "new drive")
    os.utime(tmp_path / "new drive/a.jpg", (0, 0))
    assert run(tmp_path / "new drive").unchanged == 3
    assert ids(archive) == {"a.jpg": 1, "b.jpg": 2, "box/c.jpg": 3}
    assert query(archive, "SELECT path FROM roots") == [(str((tmp_path / "new drive").resolve()),)]


def test_a_copied_folder_is_one_more_place(run, photos, archive, tmp_path):
    report = run(shutil.copytree(photos, tmp_path / "backup"))
    assert (report.copies, report.added, report.changes) == (3, 0, [])
    assert query(archive, "SELECT path FROM roots")[0] == (str(photos.resolve()),)
    shutil.rmtree(photos)
    with Store(archive) as store:
        assert original(store, 1) == (tmp_path / "backup/a.jpg").resolve()


def test_a_folder_moved_and_renamed_throughout(run, photos, archive, tmp_path):
    shutil.rmtree(photos)
    assert run(put(tmp_path / "new", {"x.jpg": 1, "y.jpg": 2, "z.jpg": 3})).moved == 3
    assert ids(archive) == {"x.jpg": 1, "y.jpg": 2, "z.jpg": 3}
    assert len(query(archive, "SELECT * FROM roots")) == 1


def test_a_subfolder_or_a_parent_makes_no_duplicates(run, photos, archive, tmp_path):
    assert run(photos / "box").unchanged == 3
    assert run(tmp_path).moved == 3
    assert ids(archive) == {"photos/a.jpg": 1, "photos/b.jpg": 2, "photos/box/c.jpg": 3}


def test_a_second_folder_adds_to_the_first(run, archive, tmp_path):
    report = run(put(tmp_path / "uploads", {"a.jpg": 7, "again.jpg": 2}))
    assert (report.indexed, report.copies, report.missing) == (1, 1, 0)
    assert query(archive, "SELECT count(*), sum(missing) FROM photographs") == [(4, 0)]
    assert run().unchanged == 3


def test_an_identical_file_is_the_same_photograph(run, photos, archive):
    put(photos, {"0 copy.jpg": 1, "new.jpg": 8, "new again.jpg": 8})
    report = run()
    assert (report.indexed, report.added, report.copies, report.objects_sought) == (1, 1, 2, 1)
    assert ids(archive) == {"a.jpg": 1, "b.jpg": 2, "box/c.jpg": 3, "new again.jpg": 4}
    (photos / "a.jpg").unlink()
    assert run().missing == 0
    assert photographs(archive)["0 copy.jpg"].year == 1931


def test_an_edited_copy_is_another_photograph(run, photos, archive):
    put(photos, {"copy.jpg": 1})
    run()
    put(photos, {"a.jpg": 9})
    assert run().added == 1
    assert (ids(archive)["copy.jpg"], ids(archive)["a.jpg"]) == (1, 4)


def test_an_edited_file_is_encoded_again_and_keeps_its_decision(run, photos, archive):
    entries = "SELECT features FROM entries WHERE photograph_id = 1"
    before = query(archive, entries)
    Image.open(photos / "a.jpg").convert("L").save(photos / "a.jpg")
    assert run().indexed == 1
    after = query(archive, entries)
    assert len(after) == len(before)
    assert not set(after) & set(before)
    assert photographs(archive)["a.jpg"].year == 1931
    # A backup knows the work by the old thumbnail, so only one that holds none loses its own.
    Image.open(photos / "b.jpg").convert("L").save(photos / "b.jpg")
    assert run().indexed == 1
    assert len(list(archive.glob("thumbnails/*/*"))) == 4


def test_an_unmounted_drive_deletes_nothing(run, photos, archive, tmp_path):
    photos.rename(tmp_path / "away")
    with pytest.raises(TdirError, match="mounted"):
        run()
    photos.mkdir()  # the empty mount point
    report = run()
    assert (report.found, report.missing) == (0, 3)
    assert "mounted" in report.notes[0]
    with Store(archive) as store:
        assert preview(store, 1) == thumbnail(store, 1) is not None
        with pytest.raises(ArchiveError, match="Nothing was removed"):
            Removal(store).remove_missing()
    photos.rmdir()
    (tmp_path / "away").rename(photos)
    with Store(archive) as store:
        assert Removal(store).remove_missing(whole_folders=True) == []
    report = run()
    assert (report.unchanged, report.missing) == (3, 0)


def test_removal_is_an_explicit_act(run, photos, archive):
    (photos / "b.jpg").unlink()
    assert run().missing == 1
    assert "b.jpg" in CliRunner().invoke(forget, ["--archive", str(archive)]).stdout
    assert photographs(archive)["b.jpg"].missing
    CliRunner().invoke(forget, ["--archive", str(archive), "--yes"])
    assert list(photographs(archive)) == ["a.jpg", "box/c.jpg"]
    assert query(archive, "SELECT * FROM entries WHERE photograph_id = 2") == []
    assert len(list(archive.glob("thumbnails/*/*"))) == 2


def test_after_any_changes_the_archive_mirrors_the_folder(run, photos, archive):
    chance, names = random.Random(0), [f"{letter}.jpg" for letter in "abcdef"]
    for step in range(60):
        for name in chance.sample(names, 3):
            if chance.random() < 0.4:
                (photos / name).unlink(missing_ok=True)
            else:
                put(photos, {name: chance.randrange(1, 7)})
                os.utime(photos / name, (step, step))
        run(objects=False)
        files = [(p.relative_to(photos).as_posix(), digest_of(p)) for p in photos.rglob("*.jpg")]
        present = query(
            archive,
            "SELECT l.file, digest FROM places l JOIN photographs p ON p.id = photograph_id "
            "WHERE NOT l.missing",
        )
        assert sorted(present) == sorted(files)
        assert query(archive, "SELECT count(*) - count(DISTINCT digest) FROM photographs") == [(0,)]
        wholes = "SELECT count(*) FROM entries WHERE category IS NULL"
        assert query(archive, wholes) == query(archive, "SELECT count(*) FROM photographs")
