import json
import os
import sys
import unicodedata

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from tdir_app.cli.index import command
from tdir_core.archive.indexing import index
from tdir_core.archive.indexing.settling import ArchiveBusy
from tdir_core.archive.records.previews import preview, thumbnail
from tdir_core.archive.store.database import Store
from tdir_core.archive.store.errors import ArchiveError
from tdir_core.errors import TdirError
from tdir_core.progress import Stopped
from tdir_core.vision.encoder import EncoderId, load_encoder
from tests.scans import contents, photographs, put, query, scan


def stop_at(stage):
    def progress(name, done, total):
        if name == stage and done:
            raise Stopped

    return progress


def listing(folder):
    return {path: path.stat().st_mtime_ns for path in (folder, *folder.rglob("*"))}


def test_an_unreadable_file_costs_its_neighbours_nothing(run, photos, archive, options):
    put(photos, {"a.jpg": 1, "b.jpg": "<html>", "c/a.jpg": 2, "d.jpg": b""})
    report = run(objects=False)
    assert (report.found, report.indexed) == (4, 2)
    assert [each.file for each in report.skipped] == ["b.jpg", "d.jpg"]
    assert report.skipped[1].reason == "the file is empty"
    encoder = load_encoder(options.encoder, "cpu")
    with Store(archive) as store:
        for file, photograph in photographs(archive).items():
            alone = encoder.encode_pictures([Image.open(photos / file)])
            np.testing.assert_allclose(store.entries([photograph.id]).features, alone, atol=1e-3)
            assert photograph.year_from <= photograph.year <= photograph.year_to


def test_a_second_run_changes_nothing_and_the_photo_folder_is_never_written(run, photos, archive):
    before = listing(put(photos, {"a.jpg": 1, "box/b.jpg": 2}))
    run()
    first, report = contents(archive), run()
    assert (report.indexed, report.unchanged, report.objects_sought) == (0, 2, 0)
    assert contents(archive) == first
    assert listing(photos) == before


def test_a_truncated_file_is_indexed_and_flagged(run, photos, archive):
    put(photos, {"cut.jpg": scan(1, size=(600, 400))[:9000]})
    assert run().damaged == ["cut.jpg"]
    assert photographs(archive)["cut.jpg"].damaged


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps all these names apart")
def test_odd_names_are_indexed_matched_and_shown(run, photos, archive):
    shown = ["Café.jpg", "Кремль #1 100%.JPG", "Müller.jpg"]
    on_disk = [unicodedata.normalize("NFD", shown[0]), shown[1], os.fsdecode(b"M\xfcller.jpg")]
    put(photos, dict(zip(on_disk, range(3), strict=True)))
    put(photos, {"list.csv": "file,date\n" + "".join(f"{name},1931\n" for name in shown)})
    assert run(catalogue=photos / "list.csv").objects_sought == 3
    assert {file: p.year for file, p in photographs(archive).items()} == dict.fromkeys(shown, 1931)
    with Store(archive) as store:
        assert all(preview(store, n) != thumbnail(store, n) for n in (1, 2, 3))
    assert run().unchanged == 3


def test_a_file_from_the_year_1601(run, photos):
    os.utime(put(photos, {"a.jpg": 1}) / "a.jpg", (0, -11_644_473_600 if os.name != "nt" else 0))
    assert (run().indexed, run().unchanged) == (1, 1)


def test_an_archive_inside_the_photo_folder_is_not_indexed(photos, options):
    put(photos, {"a.jpg": 1})
    assert [index(photos / "tdir", photos, options).found for _ in range(2)] == [1, 1]


def test_stopping_keeps_what_was_done(run, photos, archive):
    put(photos, {f"{n:02}.jpg": n for n in range(40)})
    with pytest.raises(Stopped):
        run(progress=stop_at("Encoding photographs"))
    done = len(photographs(archive))
    assert 0 < done < 40
    assert query(archive, "SELECT count(*) FROM estimates") == [(done,)]
    assert run().indexed == 40 - done


def test_objects_come_after_every_photograph_and_as_an_even_sample(run, photos, archive):
    put(photos, {f"{box}/{n}.jpg": 20 * (box == "b") + n for box in "ab" for n in range(20)})
    report = run(objects_limit=12)
    assert (report.indexed, report.objects_sought) == (40, 12)
    objects = query(archive, "SELECT min(id), count(*) FROM entries WHERE category IS NOT NULL")
    assert objects == [(41, report.objects_found)]
    boxes = query(archive, "SELECT substr(file, 1, 1) FROM photographs WHERE objects_sought")
    assert 3 <= boxes.count(("a",)) <= 9
    assert [run(objects_limit=12).objects_sought, run().objects_sought] == [0, 28]


def test_other_categories_or_sizes_replace_the_objects_and_are_remembered(run, photos, archive):
    put(photos, {"a.jpg": 1, "things.txt": "Tram\n"})
    run()
    assert run(categories=photos / "things.txt").indexed == 0
    assert query(archive, "SELECT DISTINCT category FROM entries") == [(None,), ("tram",)]
    assert run().objects_sought == 0
    assert run(min_object_pixels=10_000).objects_sought == 1
    assert query(archive, "SELECT category FROM entries") == [(None,)]


def test_a_second_indexer_is_turned_away_while_readers_are_served(run, photos, archive):
    put(photos, {f"{n}.jpg": n for n in range(20)})
    seen = []

    def meanwhile(stage, done, total):
        if stage == "Encoding photographs":
            with pytest.raises(ArchiveBusy, match="already being indexed"):
                run()
            seen.append((done, len(photographs(archive))))

    run(progress=meanwhile, objects=False)
    assert len(seen) > 2
    assert all(done == visible for done, visible in seen)


def test_another_encoder_and_a_newer_format_are_refused_with_the_remedy(run, photos, archive):
    put(photos, {"a.jpg": 1})
    run()
    with pytest.raises(ArchiveError, match=r"other/model.*new archive"):
        run(encoder=EncoderId("other/model"))
    assert run(encoder=None).unchanged == 1
    query(archive, "PRAGMA user_version = 999")
    with pytest.raises(ArchiveError, match="Upgrade TDIR"):
        run()


@pytest.mark.parametrize(
    ("source", "catalogue", "message"),
    [
        ("nowhere", None, "no folder .*nowhere"),
        ("a.jpg", None, "is a picture"),
        ("", "gone.csv", "gone.csv cannot be read"),
        ("far.csv", None, "Name their folder"),
        ("far.csv", "far.csv", "not a folder"),
    ],
)
def test_a_bad_request_leaves_no_archive(run, photos, archive, source, catalogue, message):
    put(photos, {"a.jpg": 1, "far.csv": "file,date\nelsewhere.jpg,1920\n"})
    with pytest.raises(TdirError, match=message):
        run(photos / source, catalogue=catalogue and photos / catalogue)
    assert not archive.exists()


def test_a_dry_run_counts_predicts_and_writes_nothing(run, photos, archive):
    put(photos, {f"{n}.jpg": n for n in range(60)})
    report = run(dry_run=True)
    assert (report.indexed, archive.exists()) == (60, False)
    assert report.predicted_seconds > run(dry_run=True, objects=False).predicted_seconds > 0
    run()
    assert run(dry_run=True).predicted_seconds == 0
    (photos / "0.jpg").rename(photos / "renamed.jpg")
    (photos / "1.jpg").unlink()
    put(photos, {"new.jpg": 99})
    before, report = contents(archive), run(dry_run=True)
    assert (report.indexed, report.moved, report.missing) == (1, 1, 1)
    assert "last run" in report.notes[-1]
    assert contents(archive) == before


def test_the_first_run_learns_from_the_catalogue_and_no_later_one(run, photos, archive):
    rows = "".join(f"{n}.jpg,{1900 + n}\n" for n in range(60))
    put(photos, {f"{n}.jpg": n for n in range(60)} | {"list.csv": f"file,date\n{rows}"})
    assert run(catalogue=photos / "list.csv", objects=False).notes == []
    assert len(run(learn=True, objects=False).notes) == 1
    assert run(learn=True, objects=False).notes == []


def test_the_command(photos, archive, options):
    put(photos, {"a.jpg": 1, "b.jpg": "junk", "list.csv": "file,shot,filed\na.jpg,1931,1999\n"})
    arguments = [str(photos), "--archive", str(archive), "--encoder", options.encoder.name]
    arguments += ["--no-objects", "--catalogue", str(photos / "list.csv"), "--column", "date=shot"]
    answer = json.loads(CliRunner().invoke(command, [*arguments, "--json"]).stdout)
    assert (answer["found"], answer["indexed"], answer["unchanged"]) == (2, 1, 0)
    assert [set(each) for each in answer["skipped"]] == [{"file", "reason"}]
    assert photographs(archive)["a.jpg"].year == 1931
    text = CliRunner().invoke(command, arguments).stdout
    assert "Found 2: 0 indexed, 1 unchanged, 1 skipped." in text
    assert "b.jpg: this is not a picture" in text
