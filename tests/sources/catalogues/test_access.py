import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from tdir_app.cli import main
from tdir_core.sources.catalogues import Row, strictest, with_access

TWO_COLUMNS = (
    "file,accessConditions,publicationStatus\n"
    "a.jpg,Ask at the desk,Published\nb.jpg,Ask at the desk,Draft\nc.jpg,Closed,Published\n"
    "d.jpg,,Published\n"
)


def test_every_column_that_speaks_of_access_counts(read, access):
    for columns in ({}, {"restricted": "accessConditions"}):
        assert access(TWO_COLUMNS, **columns) == [["Ask at the desk"], "closed", "closed", "open"]
    assert access(TWO_COLUMNS, restricted="") == ["open"] * 4
    assert read(TWO_COLUMNS).access_columns
    assert not read(TWO_COLUMNS, restricted="").access_columns
    assert not read("file,title\na.jpg,Closed\n").access_columns


def test_a_column_that_is_named_counts_whatever_it_is_called(access):
    text = "file,Ampel\na.jpg,ja\nb.jpg,rot\nc.jpg,\n"
    assert access(text, restricted="ampel") == ["closed", ["Ampel: rot"], "open"]


def test_one_text_has_one_wording_whatever_the_order_of_the_rows(access):
    cells = ["READING ROOM ONLY", '"Reading  room\nonly"', "reading room only.", "Approved"]
    expected = [["Reading room only"]] * 3 + [["Status: Approved"]]
    for order in (1, -1):
        text = "file,Status\n" + "".join(f"a.jpg,{cell}\n" for cell in cells[::order])
        assert access(text) == expected[::order]


def test_each_value_of_a_list_is_judged(access):
    text = "file,Access\na.jpg,Open | By appointment | Fragile print\nb.jpg,Open|Closed\n"
    assert access(text) == [["By appointment", "Fragile print"], "closed"]


def test_conditions_pass_from_a_parent_row_to_its_parts(access):
    lines = ["1,,,Closed until 2160", "2,1,,", "3,2,a.jpg,Fragile", "4,1,b.jpg,Open"]
    lines += ["5,,,By appointment", "6,5,c.jpg,Open", "7,7,d.jpg,"]
    assert access("\n".join(["legacyId,parentId,file,accessConditions", *lines])) == [
        *["closed"] * 3,
        ["“Open”, but a level above it says “Closed until 2160”"],
        *[["By appointment"]] * 2,
        "open",
    ]
    text = "hierarchy,title,publish\n1,A,FALSE\n2,B,TRUE\n1,C,TRUE\n2,D,TRUE\n"
    assert access(text) == ["closed", "closed", "open", "open"]
    exported = "hierarchy,tdir_file,tdir_restricted\n1,a.jpg,yes\n2,b.jpg,no\n"
    assert access(exported) == ["closed", "open"]


def test_conditions_pass_from_an_album_to_its_photographs(access):
    photos = [{"file": "a.jpg", "date": 1920}, {"file": "b.jpg", "date": 1921, "access": "Open"}]
    album = {"access": "Closed", "photos": photos}
    assert access(json.dumps(album)) == ["closed", ["“Open”, but a level above it says “Closed”"]]
    assert access(json.dumps({"status": "ok", "photos": photos})) == ["open", "open"]


def test_the_strictest_of_several_rows():
    open_, closed = Row(1, "a.jpg"), Row(2, restricted=True)
    ask, wait = (Row(3, restricted=True, unclear=(text,)) for text in ("Ask", "Wait"))
    assert strictest(open_, []) == open_
    assert strictest(open_, [ask, wait, ask]) == replace(
        open_, restricted=True, unclear=("Ask", "Wait")
    )
    assert strictest(ask, [closed, open_]) == replace(ask, unclear=())


def test_stored_cells_are_judged_as_their_catalogue_is(read):
    rows = read(TWO_COLUMNS).rows
    stored = [replace(row, restricted=True, unclear=("Old",)) for row in rows]
    assert with_access(stored) == rows
    assert with_access(stored, "") == read(TWO_COLUMNS, restricted="").rows
    assert with_access([Row(1, fields={"Ampel": "ja"})], "ampel")[0].restricted


def test_the_command_counts_unclear_wordings(tmp_path):
    path = tmp_path / "c.csv"
    path.write_text(TWO_COLUMNS + "e.jpg,Ask at the desk,\nf.jpg,One,too,many\n", "utf-8")
    shown = CliRunner().invoke(main, ["catalogue", str(path)]).stdout
    assert "2 restricted, 2 hidden as unclear" in shown
    assert "  2  Ask at the desk\n      1  A row that cannot be read: f.jpg,One,too,many\n" in shown
    rows = json.loads(CliRunner().invoke(main, ["catalogue", str(path), "--json"]).stdout)
    assert [(row["restricted"], row["unclear"]) for row in rows[:2]] == [
        (True, ["Ask at the desk"]),
        (True, []),
    ]


@pytest.mark.parametrize(
    "column", ["Open/Closed", "Acess", "Can go online", "Donor conditions", "Permission", "x7"]
)
def test_cells_that_say_open_and_closed_count_under_any_heading(access, column):
    cells = ["Open", "Closed", "Closed until 2160", "Ask the family", ""]
    said = access(f"file,{column}\n" + "".join(f"{n}.jpg,{x}\n" for n, x in enumerate(cells)))
    assert [each == "open" for each in said] == [True, False, False, False, True]


def test_a_term_of_closure_counts_among_other_notes(access):
    notes = ["Torn", "Gift of the family. Closed until 2160.", "The mine was closed until 1921"]
    said = access("file,Notes\n" + "".join(f"{n}.jpg,{x}\n" for n, x in enumerate(notes)))
    assert said == ["open", [notes[1]], "open"]


def test_a_closed_word_among_others_closes_nothing(access):
    assert access("file,Rank\na.jpg,Private\nb.jpg,Sergeant\n") == ["open", "open"]


def test_not_applicable_is_no_answer_to_who_has_access(access):
    assert access("file,Access\na.jpg,n/a\n") == [["Access: n/a"]]
    assert access("file,Restrictions\na.jpg,n/a\n") == ["open"]


@pytest.mark.parametrize("typed", ["D054", "D04", "D0455", "D046"])
def test_a_closed_row_with_a_slip_in_its_name_hides_the_file_that_it_may_mean(hidden, typed):
    rows = f"file,access\nD044.jpg,open\n{typed}.jpg,closed\n"
    assert hidden(rows, "D044.jpg D045.jpg harbour.jpg").keys() == {"D045.jpg"}
