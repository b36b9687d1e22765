"""An archive of format 2 gets today's rules when it is first opened."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tdir_core import Archive
from tests.scans import put

SAMPLE = Path(__file__).parents[2] / "released/format-2/archive"
QUAY, REPRINT, BACK, YARD = (f"box 2/{n}.jpg" for n in ("quay", "reprint", "quay_verso", "yard"))
FINDING_AID = """<ead><archdesc><dsc><c level="item"><did><unittitle>Quay</unittitle>
<daogrp audience="internal"><daoloc href="quay.jpg"/></daogrp></did></c></dsc></archdesc></ead>"""


@pytest.fixture
def earlier(tmp_path):
    """The released sample, with its photo folder here. `change` runs a statement on it."""
    folder = shutil.copytree(SAMPLE, tmp_path / "archive")

    def change(statement, *parameters):
        with closing(sqlite3.connect(folder / "archive.sqlite")) as db, db:
            assert db.execute(statement, parameters).rowcount

    change("UPDATE roots SET path = ?", str(tmp_path / "photos"))
    return change


def hidden(tmp_path):
    """But for what the sample restricts anyway, and its backs."""
    with Archive.open(tmp_path / "archive") as archive:
        shown = {each.id for each in archive.for_visitors(["tdir_text"]).photographs()}
        files = {each.file for each in archive.photographs() if each.id not in shown}
        wordings = [each.text for each in archive.held_back.wordings()]
    return {file for file in files if "box 2/" in file and "sealed" not in file}, wordings


def test_a_wording_that_it_stored_is_judged_again(earlier, tmp_path):
    said = "json_set(said, '$.fields.Access', 'Reading room only')"
    earlier(f"UPDATE listings SET said = {said} WHERE named = 'quay.jpg'")
    assert hidden(tmp_path) == ({QUAY, REPRINT, BACK}, ["Reading room only"])


def test_a_row_that_it_could_not_read_is_read_again(earlier, tmp_path):
    rows = "Datei;Wann;Titel;Restricted\nquay.jpg;1910;Quay;\nwall.jpg;1941;Ward; 3;yes\n"
    put(tmp_path / "photos/box 2", {"sheet.csv": rows + "sealed.jpg;1944;Sealed;yes\n"})
    files, [wording] = hidden(tmp_path)
    assert (files, "Ward; 3" in wording) == ({"box 2/wall.jpg"}, True)


@pytest.mark.parametrize("is_there", [True, False])
def test_a_finding_aid_is_read_again_or_its_photographs_wait(earlier, tmp_path, is_there):
    earlier(
        "UPDATE catalogues SET path = 'box 2/aid.xml', columns = '{}' WHERE path LIKE '%sheet%'"
    )
    if is_there:
        put(tmp_path / "photos/box 2", {"aid.xml": FINDING_AID})
    files, wordings = hidden(tmp_path)
    assert (files, len(wordings)) == ({QUAY, REPRINT, BACK}, int(not is_there))


def test_backs_are_hidden_and_its_previews_go(earlier, tmp_path):
    preview = put(tmp_path / "archive/previews/ab", {"ab12.jpg": 1}) / "ab12.jpg"
    with Archive.open(tmp_path / "archive") as archive:
        shown = {each.file for each in archive.for_visitors().photographs()}
        assert (shown >= {"quay.jpg"}, shown & {"quay_verso.jpg", "yard.jpg"}) == (True, set())
        assert [each.file for each in archive.photographs(archive.held_back.unpaired_backs())] == [
            YARD
        ]
    assert not preview.exists()


@pytest.mark.parametrize(("latest", "source"), [(1950, "estimate"), (2020, "embedded")])
def test_a_phones_day_is_judged_again(earlier, tmp_path, latest, source):
    wall = "(SELECT id FROM photographs WHERE file = 'box 2/wall.jpg')"
    day = json.dumps({"date": "2023-05-04"})
    earlier(f"UPDATE places SET embedded = ? WHERE photograph_id = {wall}", day)
    earlier(f"UPDATE estimates SET high = ? WHERE photograph_id = {wall}", latest)
    with Archive.open(tmp_path / "archive") as archive:
        [found] = [each for each in archive.photographs() if each.file == "box 2/wall.jpg"]
    assert found.date_source == source


@pytest.mark.parametrize("table", ["photographs", "records"])
def test_what_it_removed_keeps_its_work_and_its_restriction(earlier, tmp_path, table):
    earlier(
        "UPDATE run_steps SET was = json_set(was, '$.restricted', 1) "
        "WHERE run_id = 6 AND table_name = ?",
        table,
    )
    kept = "SELECT file, restricted, json_extract(work, '$.lists[0].name') FROM set_aside"
    with Archive.open(tmp_path / "archive") as archive:
        db = archive.store.db
        assert [*map(tuple, db.execute(kept))] == [("box 2/unwanted.jpg", 1, "Then and now")]
        assert db.execute("SELECT file FROM removed").fetchone()[0] == "box 2/unwanted.jpg"
        assert not archive.photographs([70])
        archive.removal.undo_run()
        assert (db.execute(kept).fetchall(), 70 in archive.lists.members("Then and now")) == (
            [],
            True,
        )
