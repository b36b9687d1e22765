"""Work belongs to a picture, whatever its file is called."""

import io
import os
import shutil

import pytest
from click.testing import CliRunner
from PIL import Image, ImageDraw, ImageOps

from tdir_app.cli import main
from tdir_app.exports import export
from tdir_core import Archive, NotFound
from tdir_core.archive.indexing import journal
from tdir_core.archive.store.migration import copy_database
from tests.scans import put, xmp
from tests.scenes import scene, shows
from tests.written import jpeg, paper


def saved(image, kind="JPEG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def retouched(image):
    image = image.copy()
    image.paste(image.crop((0, 0, 120, 90)), (200, 150))
    return image


@pytest.fixture
def add(run):
    def add(**options):
        announced = run(objects=False, text=False, dry_run=True, **options).changes
        report = run(objects=False, text=False, **options)
        assert report.changes == announced
        return {change.kind: change.count for change in announced}

    return add


@pytest.fixture
def opened(add, photos, archive):
    """Six pictures. The nth is dated 190n, titled and listed, and the fourth is restricted."""
    put(photos, {f"00{n}.tif": saved(scene(n), "TIFF") for n in range(1, 7)})
    add()
    with Archive.open(archive) as opened:
        opened.learning.set_automatic(False)
        for n in range(1, 7):
            opened.review.decide("typed", [n], by="Ada", date_text=f"190{n}")
            opened.cataloguing.describe([n], {"title": f"Scene {n}"}, by="Ada")
        opened.lists.add("Fair", range(1, 7))
        opened.restrictions.set([4])
        yield opened


def work(archive):
    """Of each photograph that has a file: the picture that it shows, its date and its title."""
    return {
        each.file: (shows(archive.preview(each.id), range(1, 10)), each.date_text, each.title)
        for each in archive.photographs()
        if not each.missing
    }


def own(n):
    return n, f"190{n}", f"Scene {n}"


def public(archive):
    visitors = archive.for_visitors()
    return sorted(shows(visitors.preview(each.id), range(1, 10)) for each in visitors.photographs())


def test_files_that_are_saved_one_number_lower_keep_their_work(opened, add, photos):
    shutil.rmtree(photos)
    put(photos, {f"00{n - 1}.tif": saved(scene(n), "TIFF", dpi=(300, 300)) for n in range(2, 7)})
    assert add() == {"pictures_change": 5, "missing": 1}
    assert work(opened) == {f"00{n - 1}.tif": own(n) for n in range(2, 7)}
    assert public(opened) == [1, 2, 3, 5, 6]
    opened.removal.undo_run()
    assert [work(opened)[f"00{n}.tif"] for n in range(1, 7)] == [own(n) for n in range(1, 7)]
    assert public(opened) == [1, 2, 3, 5, 6]
    add()
    assert work(opened) == {f"00{n - 1}.tif": own(n) for n in range(2, 7)}


def test_a_catalogues_restriction_stays_with_a_picture_that_takes_another_rows_name(
    opened, add, photos
):
    put(photos, {"list.csv": "file,restricted\n001.tif,no\n002.tif,yes\n"})
    add(catalogue=photos / "list.csv")
    put(photos, {"001.tif": jpeg(scene(2)), "002.tif": jpeg(scene(1))})
    add()
    assert public(opened) == [3, 5, 6]


CHANGES = {
    "converted": ("004.jpg", jpeg(scene(4))),
    "small, and in another folder": ("web/x.jpg", jpeg(scene(4).resize((240, 180)))),
    "tagged": ("x.jpg", saved(scene(4), xmp=xmp('xmp:Rating="3"'))),
    "turned": ("x.jpg", jpeg(scene(4).rotate(90, expand=True))),
    "mirrored": ("x.jpg", jpeg(ImageOps.mirror(scene(4)))),
    "inverted": ("x.png", saved(ImageOps.invert(scene(4)), "PNG")),
    "cropped under its name": ("004.jpg", jpeg(scene(4).crop((40, 30, 440, 330)))),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_file_that_is_saved_anew_is_still_its_photograph(opened, add, photos, change):
    name, content = CHANGES[change]
    put(photos, {"verso.jpg": jpeg(paper("Aunt Mina"))})
    add()
    opened.backs.pair({7: 4}, by="Ada")
    (photos / "004.tif").unlink()
    put(photos, {name: content})
    assert add() == {"pictures_change": 1}
    found = opened.photograph(4)
    assert (found.file, found.date_text, found.title, found.back_id) == (name, *own(4)[1:], 7)
    assert (opened.store.count(), found.restricted, found.missing) == (7, True, False)


def test_another_picture_under_a_known_name_inherits_nothing_and_is_asked_about(
    opened, add, photos
):
    put(photos, {"002.tif": jpeg(scene(9))})
    assert add() == {"pictures_unclear": 1, "missing": 1}
    assert (work(opened)["002.tif"], public(opened)) == ((9, "", ""), [1, 2, 3, 5, 6])
    [asked] = opened.held_back.comparisons()
    assert (asked.photograph_id, asked.other_id, asked.kind) == (7, 2, "replaces")
    opened.held_back.answer_comparison(7, 2, "replaces", False, by="Ada")
    add()
    assert (opened.held_back.comparisons(), public(opened)) == ([], [1, 2, 3, 5, 6, 9])


def test_another_back_of_the_same_make_does_not_take_over_a_pair(opened, add, photos):
    printed = "POST CARD. This side for the address", "Printed in Saxony by A. Lens"
    put(photos, {"x.jpg": jpeg(paper(*printed))})
    add()
    opened.backs.pair({7: 2}, by="Ada")
    put(photos, {"x.jpg": jpeg(paper(*printed).rotate(0.5, fillcolor=(236, 228, 205)))})
    assert add() == {"pictures_unclear": 1, "missing": 1}


def test_nor_does_one_that_differs_only_by_a_pencilled_word(opened, add, photos):
    printed = paper("POST CARD. This side for the address", "Printed in Saxony by A. Lens")
    put(photos, {"x.jpg": jpeg(printed)})
    add()
    opened.backs.pair({7: 2}, by="Ada")
    put(photos, {"x.jpg": saved(printed, quality=60)})
    assert add() == {"pictures_change": 1}
    ImageDraw.Draw(printed).text((40, printed.height - 40), "Ada", (110, 110, 110), font_size=20)
    put(photos, {"x.jpg": jpeg(printed)})
    assert add() == {"pictures_unclear": 1, "missing": 1}


def test_the_question_ends_when_the_old_file_turns_up(opened, add, photos):
    old = (photos / "002.tif").read_bytes()
    put(photos, {"002.tif": jpeg(scene(9))})
    add()
    put(photos, {"found.tif": old})
    add()
    assert (opened.held_back.comparisons(), public(opened)) == ([], [1, 2, 3, 5, 6, 9])


def test_a_retouched_and_renamed_file_is_hidden_until_it_is_given_the_work(opened, add, photos):
    (photos / "004.tif").unlink()
    put(photos, {"x.jpg": jpeg(retouched(scene(4)))})
    assert add() == {"pictures_unclear": 1, "missing": 1}
    assert 7 not in [each.id for each in opened.for_visitors().photographs()]
    for _ in range(2):
        opened.removal.hand_over(4, 7)
        assert (work(opened)["x.jpg"], public(opened)) == (own(4), [1, 2, 3, 5, 6])
        assert opened.lists.members("Fair") == [1, 2, 3, 7, 5, 6]
        assert not opened.held_back.comparisons()
        opened.removal.undo_run()
        assert (work(opened)["x.jpg"], opened.photograph(4).title) == ((4, "", ""), "Scene 4")
        assert opened.search(words="Scene 4").matches[0].photograph.id == 4
        assert (len(opened.held_back.comparisons()), public(opened)) == (1, [1, 2, 3, 5, 6])


def test_a_missing_master_is_offered_to_the_copy_that_was_there_before(opened, add, photos):
    put(photos, {"small.jpg": jpeg(scene(2))})
    add()
    (photos / "002.tif").unlink()
    add()
    [offer] = opened.held_back.comparisons()
    assert (offer.photograph_id, offer.other_id, offer.hidden) == (7, 2, False)
    shown = public(opened)
    opened.held_back.answer_comparison(7, 2, "replaces", False, by="Ada")
    assert opened.held_back.comparisons() == []
    opened.held_back.answer_comparison(7, 2, "replaces", None, by="Ada")
    assert (opened.held_back.comparisons(), public(opened)) == ([offer], shown)
    with pytest.raises(NotFound):
        opened.held_back.answer_comparison(7, 99, "replaces", False, by="Ada")
    with pytest.raises(NotFound):
        opened.removal.hand_over(2, 2)
    opened.removal.hand_over(2, 7)
    assert work(opened)["small.jpg"] == own(2)
    with pytest.raises(NotFound):
        opened.removal.hand_over(2, 7)


def test_without_thumbnails_nothing_is_taken_on_trust(opened, add, photos, archive):
    shutil.rmtree(archive / "thumbnails")
    put(photos, {"003.tif": jpeg(scene(4)), "004.tif": jpeg(scene(3))})
    assert add()["pictures_unclear"] == 2
    assert {each.file for each in opened.for_visitors().photographs() if not each.missing} == {
        f"00{n}.tif" for n in (1, 2, 5, 6)
    }


def test_without_thumbnails_the_vector_finds_a_restricted_picture(opened, add, photos, archive):
    shutil.rmtree(archive / "thumbnails")
    (photos / "004.tif").unlink()
    put(photos, {"x.png": saved(scene(4), "PNG")})
    add()
    [asked] = opened.held_back.comparisons()
    assert (asked.photograph_id, asked.other_id, public(opened)) == (7, 4, [1, 2, 3, 5, 6])


def test_a_backup_from_before_a_renumbering_follows_it_too(opened, add, photos):
    backup = opened.folder.parent / "backup.sqlite"
    copy_database(opened.folder / "archive.sqlite", backup)
    shutil.rmtree(photos)
    put(photos, {f"00{n - 1}.tif": saved(scene(n), "TIFF", dpi=(300, 300)) for n in range(1, 7)})
    add()
    copy_database(backup, opened.folder / "archive.sqlite")
    assert add() == {"pictures_change": 6}
    assert work(opened) == {f"00{n - 1}.tif": own(n) for n in range(1, 7)}


def test_no_preview_or_export_is_made_from_a_file_that_took_the_name(opened, add, photos, tmp_path):
    """The two are of one size and one time, so that only their content tells them apart."""
    three, four = photos / "003.tif", photos / "004.tif"
    for file in (three, four):
        os.utime(file, (0, 10**9))
    add()
    three.rename(tmp_path / "swap")
    four.rename(three)
    (tmp_path / "swap").rename(four)
    assert public(opened) == [1, 2, 3, 5, 6]
    copies = export(opened, opened.photographs(), tmp_path / "copies", preset="embedded")
    assert sorted(each.stem for each in copies.glob("*.tif")) == ["001", "002", "005", "006"]
    assert "has changed since it was indexed" in (copies / "Not embedded.txt").read_text("utf-8")
    opened.preview(4)
    add()
    assert (work(opened)["003.tif"], work(opened)["004.tif"]) == (own(4), own(3))
    assert Image.open(opened.preview(3)).size == (480, 360)


def test_a_removed_photograph_that_is_tagged_stays_out(opened, add, photos):
    opened.removal.remove_photographs([4])
    put(photos, {"004.tif": saved(scene(4), "TIFF", dpi=(300, 300))})
    add()
    assert "004.tif" not in work(opened)


@pytest.mark.parametrize("name", ["002.jpg", "000.tif", "001.tif"])
def test_so_does_one_that_is_converted_or_renumbered_until_it_is_let_in(opened, add, photos, name):
    opened.removal.remove_photographs([2])
    (photos / "002.tif").unlink()
    put(photos, {name: jpeg(scene(2))})
    add()
    assert 2 not in public(opened)
    opened.removal.readmit()
    add()
    assert work(opened)[name] == own(2)


def test_a_better_scan_of_a_removed_one_comes_in(opened, add, photos):
    opened.removal.remove_photographs([2])
    (photos / "002.tif").unlink()
    put(photos, {"rescan.jpg": jpeg(scene(2).crop((4, 3, 480, 360)))})
    add()
    assert "rescan.jpg" in work(opened)


def test_a_removed_restricted_photograph_is_hidden_under_any_name(opened, add, photos):
    opened.removal.remove_photographs([4])
    put(photos, {"x.jpg": jpeg(scene(4))})
    add()
    assert ("x.jpg" in work(opened), public(opened)) == (True, [1, 2, 3, 5, 6])


def test_work_on_a_removed_photograph_outlasts_every_run(opened, add, photos, monkeypatch):
    monkeypatch.setattr(journal, "RUNS_KEPT", 1)
    put(photos, {"004_verso.jpg": jpeg(paper("Aunt Mina"))})
    add()
    opened.writing.add(7, "May 1904", by="Ada")
    opened.lists.pair("Fair", 4, 5)
    for each in (4, 1, 2):
        opened.removal.remove_photographs([each])
    assert len(opened.sources.runs()) == 1
    opened.removal.readmit()
    add()
    assert work(opened).items() >= {f"00{n}.tif": own(n) for n in range(1, 7)}.items()
    [found] = [each for each in opened.photographs() if each.file == "004.tif"]
    assert (found.restricted, opened.writing.dates([found.id])[found.id].edtf) == (True, "1904-05")
    entries = {each.photograph_id: each.paired_with for each in opened.lists.entries("Fair")}
    assert (len(entries), entries[5]) == (6, found.id)


def test_forgetting_says_which_hold_work(opened, add, photos, archive):
    put(photos, {"plain.jpg": jpeg(scene(9))})
    add()
    for name in ("plain.jpg", "002.tif"):
        (photos / name).unlink()
    add()
    said = CliRunner().invoke(main, ["forget", "--archive", str(archive)]).output
    assert said.splitlines()[:2] == ["002.tif  (holds people's work)", "plain.jpg"]
