import pytest

from tdir_core import Archive
from tdir_core.archive.indexing import encode
from tdir_core.archive.search.words import find_words
from tdir_core.progress import Stopped
from tdir_core.vision import text
from tests.scans import put
from tests.written import jpeg, lines, paper


@pytest.fixture
def box(photos):
    backs = {"1_verso.jpg": jpeg(paper("12 juni 1949", turn=90)), "3.jpg": jpeg(paper("Oma"))}
    return put(photos, {"1.jpg": 1, "2.jpg": 2, **backs})


def pairs(folder):
    with Archive.open(folder) as archive:
        files = {each.id: each.file for each in archive.photographs()}
        return {each.file: files[each.back_id] for each in archive.photographs() if each.back_id}


def test_a_box_with_no_catalogue_is_paired_and_read(run, archive, box, read_text, monkeypatch):
    monkeypatch.setattr(text, "read_text", read_text)
    assert run(objects=False, text=False).text_read == 0
    assert pairs(archive) == {"1.jpg": "1_verso.jpg"}
    report = run(objects=False)
    assert (report.text_read, report.text_found) == (4, 2)
    with Archive.open(archive) as opened:
        find = opened.backs.find_scan
        assert opened.queues.waiting() == [find("1.jpg"), find("3.jpg"), find("2.jpg")]
        assert opened.backs.offered_pairs() == {find("3.jpg"): find("2.jpg")}
        date = opened.writing.dates([find("1.jpg")])[find("1.jpg")]
        assert date.reason == "Written on the back: “12 juni 1949”"
        crop = opened.writing.crop(find("1.jpg"), date.line.id)
    [[line]] = read_text([crop])
    assert (line.text, line.turn) == ("12 juni 1949", 0)


def test_backs_come_first_and_nothing_is_read_twice(run, box, monkeypatch):
    seen = []

    def read(images, backs):
        seen.extend([backs] * len(images))
        return [lines("Oma") for _ in images]

    def stop_after_one(stage, done, total):
        if stage == "Reading the writing" and done:
            raise Stopped

    monkeypatch.setattr(text, "read_text", read)
    monkeypatch.setattr(encode, "BATCH", 1)
    with pytest.raises(Stopped):
        run(objects=False, progress=stop_after_one)
    assert [run(objects=False).text_read for _ in range(2)] == [3, 0]
    assert seen == [True, True, False, False]
    put(box, {"2.jpg": 22})
    assert run(objects=False).text_read == 1


def test_the_archivists_pairs_outlast_catalogues_and_renaming(run, archive, box):
    run(objects=False)
    with Archive.open(archive) as opened:
        find = opened.backs.find_scan
        opened.backs.pair({find("3.jpg"): find("2.jpg")}, by="Ada")
        opened.backs.unpair([find("1_verso.jpg")], by="Ada")
    put(box, {"list.csv": "file,title\n1.jpg,Mill\n2.jpg,Quay\n"})  # it takes in 1_verso by name
    run(objects=False, catalogue=box / "list.csv")
    assert pairs(archive) == {"2.jpg": "3.jpg"}
    (box / "3.jpg").rename(box / "0.jpg")
    put(box, {"list.csv": "file,title\n1.jpg,Mill\n2.jpg,The quay\n"})
    run(objects=False)
    assert pairs(archive) == {"2.jpg": "0.jpg"}
    with Archive.open(archive) as opened:
        opened.backs.forget_pairing([opened.backs.find_scan("1_verso.jpg")])
    assert pairs(archive) == {"1.jpg": "1_verso.jpg", "2.jpg": "0.jpg"}


def test_a_pair_is_removed_as_one_and_comes_back_with_its_corrections(run, archive, box):
    run(objects=False)
    with Archive.open(archive) as opened:
        front, back = map(opened.backs.find_scan, ("2.jpg", "3.jpg"))
        opened.backs.pair({back: front}, by="Ada")
        opened.writing.add(back, "Wilhelmina, May 1931", by="Ada")
        opened.removal.remove_photographs([front])
        assert [each.file for each in opened.photographs()] == ["1.jpg", "1_verso.jpg"]
        opened.removal.undo_run()
        assert opened.writing.dates([front])[front].edtf == "1931-05"
        assert list(find_words(opened.store, "wilhelmina")) == [back, front]
