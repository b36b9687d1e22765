"""What a catalogue leaves unclear is hidden, asked about once, and remembered."""

import json

import pytest
from click.testing import CliRunner

from tdir_app.cli import main
from tdir_core import Archive, NotFound
from tests.scans import put
from tests.scenes import scene
from tests.written import jpeg

PERMISSION, GLOVES = "Access only with written permission", "Handle with gloves"
ROWS = f"""file,title,Access
1.jpg,Quay,Open
2.jpg,Ward,{PERMISSION}
3.jpg,Mill,{GLOVES}
4.jpg,Inn,{GLOVES}
5.jpg,Gaol,Closed
"""


@pytest.fixture
def add(run, photos):
    return lambda **options: run(objects=False, text=False, **options)


@pytest.fixture
def opened(add, photos, archive):
    put(photos, {"list.csv": ROWS, **{f"{n}.jpg": jpeg(scene(n)) for n in range(1, 6)}})
    report = add(catalogue=photos / "list.csv")
    assert [(each.text, each.count) for each in report.wordings] == [(GLOVES, 2), (PERMISSION, 1)]
    with Archive.open(archive) as opened:
        yield opened


def public(archive):
    visitors = archive.for_visitors()
    files = [each.file for each in visitors.photographs()]
    assert visitors.counts().photographs == len(files)
    return files


def test_an_answer_is_remembered_and_can_be_taken_back(opened, add, photos):
    assert public(opened) == ["1.jpg"]
    assert opened.held_back.answer_wording(GLOVES, True, by="Ada") == 2
    opened.held_back.answer_wording(PERMISSION, False, by="Ada")
    assert public(opened) == ["1.jpg", "3.jpg", "4.jpg"]
    put(photos, {"6.jpg": jpeg(scene(6)), "list.csv": f"{ROWS}6.jpg,Barn,{GLOVES}\n"})
    report = add()
    assert (report.wordings, report.questions) == ([], 0)
    assert public(opened) == ["1.jpg", "3.jpg", "4.jpg", "6.jpg"]
    opened.held_back.answer_wording(GLOVES.upper(), None, by="Ada")
    assert (public(opened), opened.held_back.count_questions()) == (["1.jpg"], 1)
    with pytest.raises(NotFound):
        opened.held_back.answer_wording("Closed", True, by="Ada")


def test_copies_follow_the_answer(opened, add, photos):
    small = {f"z{n}.jpg": jpeg(scene(n).resize((400, 300))) for n in (3, 5)}
    put(photos, small)
    add()
    for _ in range(2):
        assert public(opened) == ["1.jpg"]
        opened.held_back.answer_wording(GLOVES, True, by="Ada")
        assert public(opened) == ["1.jpg", "3.jpg", "4.jpg", "z3.jpg"]
        opened.held_back.answer_wording(GLOVES, False, by="Ada")


def test_opening_a_wording_shows_no_copy_of_what_is_closed(opened, add, photos):
    put(photos, {"6.jpg": jpeg(scene(5).convert("L")), "list.csv": f"{ROWS}6.jpg,Gaol,{GLOVES}\n"})
    add()
    opened.held_back.answer_wording(GLOVES, True, by="Ada")
    assert public(opened) == ["1.jpg", "3.jpg", "4.jpg"]


def test_only_what_is_not_open_outlives_its_catalogue(opened):
    opened.held_back.answer_wording(GLOVES, True, by="Ada")
    opened.removal.remove_catalogue(1)
    assert public(opened) == ["1.jpg", "3.jpg", "4.jpg"]


def test_a_row_that_cannot_be_read_or_matched_hides_its_files(add, photos, archive):
    rows = (
        "file,title,date,Access,Restricted,Note\nopen.jpg,Quay,1930,Open,no,x\n"
        "comma.jpg,Ward 3, patients,1941,Open,yes,x\n0001.jpg,Ward,1941,Open,yes,x\n"
    )
    files = ("open.jpg", "comma.jpg", "box1/0001.jpg", "box2/0001.jpg")
    put(photos, {"list.csv": rows, **{file: seed for seed, file in enumerate(files)}})
    assert sorted(each.count for each in add(catalogue=photos / "list.csv").wordings) == [1, 2]
    with Archive.open(archive) as opened:
        assert public(opened) == ["open.jpg"]
        put(photos, {"list.csv": rows.replace("3, patients,1941,Open,yes", "3,1941,Open,no")})
        add()
        assert public(opened) == ["comma.jpg", "open.jpg"]


@pytest.mark.parametrize("away", [False, True])
def test_a_file_that_comes_while_the_catalogue_is_unread_waits_for_it(opened, add, photos, away):
    put(photos, {"6.jpg": 6, "7.jpg": 7, "list.csv": f"{ROWS}6.jpg,Cell,Closed\n"})
    if away:
        (photos / "list.csv").rename(photos / "away")
    add(read_catalogues=away)
    assert public(opened) == ["1.jpg"]
    if away:
        (photos / "away").rename(photos / "list.csv")
    add()
    assert public(opened) == ["1.jpg", "7.jpg"]


def test_the_command_lists_and_answers(opened, archive):
    def access(*flags):
        return CliRunner().invoke(main, ["access", "--archive", str(archive), *flags])

    assert f"2  hidden, unanswered  {GLOVES}" in access().output
    listed = json.loads(access("--open", GLOVES, "--closed", PERMISSION, "--json").stdout)
    assert [(each["text"], each["is_open"]) for each in listed] == [
        (GLOVES, True),
        (PERMISSION, False),
    ]
    assert "has the wording “Nowhere”" in access("--open", "Nowhere").output


@pytest.mark.parametrize("sent_again", [False, True])
def test_a_row_lifts_nothing_by_losing_the_column_that_closed_it(opened, add, photos, sent_again):
    opened.held_back.answer_wording(GLOVES, True, by="Ada")
    rows = "".join(line.rpartition(",")[0] + "\n" for line in ROWS.splitlines())
    if sent_again:
        (photos / "list.csv").unlink()
    put(photos, {(name := "new.csv" if sent_again else "list.csv"): rows})
    report = add(catalogue=photos / name)
    assert public(opened) == ["1.jpg", "3.jpg", "4.jpg"]
    assert sent_again or "“Access” is gone" in report.catalogue_problems[-1]
    put(photos, {name: rows.replace("Gaol", "Jail")})
    add()
    assert public(opened) == ["1.jpg", "3.jpg", "4.jpg"]
    if sent_again:
        opened.restrictions.set([2, 5], restricted=False)
    else:
        [asked] = opened.held_back.wordings()
        assert ("“Access”" in asked.text, asked.count) == (True, 2)
        opened.held_back.answer_wording(asked.text, True, by="Ada")
    assert len(public(opened)) == 5


@pytest.mark.parametrize("undone", [False, True])
def test_a_column_that_comes_back_decides_again(opened, add, photos, undone):
    put(photos, {"list.csv": "file,title\n" + "".join(f"{n}.jpg,x\n" for n in range(1, 6))})
    add()
    if undone:
        opened.removal.undo_run()
    else:
        put(photos, {"list.csv": ROWS})
        add()
    opened.held_back.answer_wording(PERMISSION, True, by="Ada")
    assert public(opened) == ["1.jpg", "2.jpg"]


def test_undoing_an_addition_keeps_the_back_of_a_front_that_stays(opened, add, photos):
    put(photos, {f"{name}.jpg": jpeg(scene(n)) for n, name in enumerate(["7", "7_verso", "x"], 7)})
    add()
    [front] = (each for each in opened.photographs() if each.back_id)
    opened.lists.add("Cards", [front.id])
    opened.removal.undo_run()
    assert [each.file for each in opened.photographs()][5:] == ["7.jpg", "7_verso.jpg"]
    assert opened.photograph(front.id).back_id == front.back_id


def test_a_column_that_is_only_renamed_goes_on_deciding(opened, add, photos):
    put(photos, {"list.csv": ROWS.replace("Access\n", "Access status\n")})
    add()
    put(photos, {"list.csv": ROWS.replace("Access\n", "Access status\n").replace("Closed", "Open")})
    add()
    assert public(opened) == ["1.jpg", "5.jpg"]
