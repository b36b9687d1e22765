"""Long jobs write in turns: an editor gets in between any two, and any may be the last."""

import shutil
import sqlite3
import threading
import time
from contextlib import closing, suppress

import pytest
from filelock import FileLock, Timeout

from tdir_app.exports.selection import select
from tdir_core import Archive, TdirError
from tdir_core.archive.indexing import journal
from tdir_core.archive.learning import learning
from tdir_core.archive.store import database as store_module
from tdir_core.archive.store.database import Store
from tdir_core.archive.writing import pairing
from tests.archives import Scan, make_archive, sample_scans

EVERYTHING = range(1, 61)


class Killed(BaseException):
    pass


@pytest.fixture(autouse=True)
def _short_turns(monkeypatch):
    monkeypatch.setattr(store_module, "TURN", 16)
    monkeypatch.setattr(journal, "_STEPS_A_TURN", 100)
    monkeypatch.setattr(learning, "can_train", lambda samples: False)  # the years alone are quick


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return make_archive(tmp_path_factory.mktemp("long"), sample_scans())


@pytest.fixture
def copy(original, tmp_path):
    return lambda name: Archive.open(shutil.copytree(original, tmp_path / name))


def between_turns(monkeypatch, act):
    """`act` is called whenever a job has let go of the database."""
    make_way = Store.make_way

    def noting(store, meanwhile=tuple):
        make_way(store, lambda: (meanwhile(), act()))

    monkeypatch.setattr(Store, "make_way", noting)


def shown(archive):
    return [
        (p.file, p.title, p.rights, p.year_from, p.year_to, p.date_source, p.head, p.restricted)
        for p in archive.photographs()
    ]


def assert_sound(db):
    assert not db.execute("PRAGMA foreign_key_check").fetchall()
    for table in ("places", "entries", "estimates", "records"):
        lacking = f"SELECT id FROM photographs EXCEPT SELECT photograph_id FROM {table}"
        assert not db.execute(lacking).fetchall(), table


def type_dates(archive):
    archive.review.decide("typed", EVERYTHING, by="Ada", date_text="after 1970")


# What comes before each job, and the job.
JOBS = {
    "span": (repr, lambda a: a.spans.set("folder", "", "1950-1955")),
    "learning": (repr, lambda a: a.learning.learn()),
    "undoing learning": (lambda a: a.learning.learn(), lambda a: a.learning.undo()),
    "accepting": (repr, lambda a: a.review.decide("accepted", EVERYTHING, by="Ada")),
    "typing": (repr, type_dates),
    "undoing an act": (type_dates, lambda a: a.review.undo(1)),
    "describing": (repr, lambda a: a.cataloguing.describe(EVERYTHING, {"rights": "CC0"}, by="A")),
    "removing": (repr, lambda a: a.removal.remove_photographs(a.table.ids[a.table.ids > 5])),
    "removing a catalogue": (repr, lambda a: a.removal.remove_catalogue(1)),
    "removing a folder": (repr, lambda a: a.removal.remove_folder(1)),
    "undoing a removal": (lambda a: a.removal.remove_folder(1), lambda a: a.removal.undo_run()),
}


@pytest.mark.parametrize("name", JOBS)
def test_a_job_lets_others_write_and_ends_as_it_would_in_one_turn(copy, monkeypatch, name):
    before, job = JOBS[name]
    with copy("at once") as at_once, monkeypatch.context() as patch:
        patch.setattr(store_module, "TURN", 1000)
        before(at_once)
        unchanged = shown(at_once)
        job(at_once)
        wanted = shown(at_once)
    assert wanted != unchanged
    archive, turns = copy("in turns"), []
    before(archive)

    def write():
        with closing(sqlite3.connect(archive.store.address, timeout=0)) as other:
            other.execute("BEGIN IMMEDIATE")
            assert_sound(other)
        turns.append(1)

    between_turns(monkeypatch, write)
    job(archive)
    assert len(turns) >= 3
    assert shown(archive) == wanted
    assert not archive.dating.count_outdated()


def whole_and_killed(copy, monkeypatch, name, turn):
    before, job = JOBS[name]
    whole, archive = copy("whole"), copy("killed")
    for each in (whole, archive):
        before(each)
    job(whole)
    kill(archive, job, monkeypatch, turn)
    return whole, archive


@pytest.mark.parametrize("turn", [1, 3])
@pytest.mark.parametrize("name", [name for name in JOBS if "learning" not in name])
def test_a_job_that_was_killed_can_be_asked_for_again(copy, monkeypatch, name, turn):
    whole, archive = whole_and_killed(copy, monkeypatch, name, turn)
    with Archive.open(archive.folder) as again:
        with suppress(TdirError):  # all may have been done but the records
            JOBS[name][1](again)
        again.upkeep.finish_stopped_work()
        assert shown(again) == shown(whole)


@pytest.mark.parametrize("turn", [1, 3])
@pytest.mark.parametrize("name", [n for n in JOBS if "learning" not in n and n != "span"])
def test_an_act_that_was_killed_is_finished_by_the_next_opening(copy, monkeypatch, name, turn):
    whole, archive = whole_and_killed(copy, monkeypatch, name, turn)
    assert shown(archive) != shown(whole)
    for _ in range(2):
        with Archive.open(archive.folder) as again:
            assert shown(again) == shown(whole)
            assert acts(again) == acts(whole)
    assert not list(archive.folder.glob("act-*"))


def acts(archive):
    runs = [each.what for each in archive.sources.runs()]
    return runs, [(act.count, act.standing) for act in archive.review.latest()]


def test_an_act_that_is_under_way_is_left_to_its_process(copy, monkeypatch):
    archive, counts = copy("archive"), []

    def open_meanwhile():
        with Archive.open(archive.folder) as other:
            counts.append(other.review.latest()[0].count)

    between_turns(monkeypatch, open_meanwhile)
    type_dates(archive)
    assert counts == [16, 32, 48]


def test_finishing_an_act_overrules_no_later_one_and_no_undoing(copy, monkeypatch):
    later, undone = copy("later"), copy("undone")
    for archive in (later, undone):
        kill(archive, type_dates, monkeypatch, 1)
    later.review.decide("typed", [60], by="Bo", date_text="1933")
    undone.review.undo(1)
    with Archive.open(later.folder) as again:
        assert [each.date_text for each in again.photographs([59, 60])] == ["after 1970", "1933"]
    with Archive.open(undone.folder) as again:
        assert acts(again)[1] == [(16, 0)]


def test_a_restriction_is_one_commit(copy, monkeypatch):
    archive, commits = copy("archive"), []
    between_turns(monkeypatch, lambda: commits.append(len(archive.restrictions.all())))
    archive.restrictions.set(EVERYTHING)
    assert (commits, len(archive.restrictions.all())) == ([], 60)


@pytest.mark.parametrize("turn", range(1, 7))
def test_repeating_a_killed_undoing_touches_no_earlier_run(copy, monkeypatch, turn):
    archive = copy("killed")
    archive.removal.remove_photographs([1])
    wanted = shown(archive)
    archive.removal.remove_folder(1)
    kill(archive, lambda a: a.removal.undo_run(), monkeypatch, turn)
    with Archive.open(archive.folder) as again:
        announced, undone = again.removal.undo_run(dry_run=True), again.removal.undo_run()
        assert (announced, undone.was_cut_short, shown(again)) == (undone, True, wanted)
        assert again.removal.undo_run().what == "Removing car/1900-0.jpg"


def kill(archive, job, monkeypatch, turn):
    turns = iter(range(turn - 1))

    def die():
        if next(turns, None) is None:
            raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        between_turns(patch, die)
        job(archive)


@pytest.mark.parametrize(("name", "turn"), [("span", 2), ("learning", 4)])
def test_an_export_first_dates_what_a_killed_job_left(copy, monkeypatch, name, turn):
    job, whole, archive = JOBS[name][1], copy("whole"), copy("killed")
    job(whole)
    kill(archive, job, monkeypatch, turn)
    assert (archive.dating.count_outdated(), shown(archive) != shown(whole)) == (28, True)
    assert select(archive).photographs == whole.photographs()


def test_a_removal_that_was_killed_can_be_undone(copy, monkeypatch):
    archive = copy("killed")
    before = shown(archive)
    kill(archive, JOBS["removing a folder"][1], monkeypatch, 2)
    assert archive.store.count() == 28
    archive.removal.undo_run()
    assert shown(archive) == before


def test_a_bound_that_is_typed_during_a_span_is_kept(copy, monkeypatch):
    archive = copy("archive")
    editor, undated = Archive.open(archive.folder), [57]

    def type_once():
        if undated:
            editor.review.decide("typed", [undated.pop()], by="Bo", date_text="after 1953")

    between_turns(monkeypatch, type_once)
    archive.spans.set("folder", "", "1950-1955")
    assert 1953 <= archive.photograph(57).year_from <= archive.photograph(57).year_to <= 1955


def test_acts_that_take_turns_are_undone_apart(copy, monkeypatch):
    archive = copy("archive")
    editor, theirs = Archive.open(archive.folder), []
    between_turns(
        monkeypatch, lambda: theirs.append(editor.review.decide("confirmed", [2], by="Bo").batch)
    )
    # The first turn has only dated photographs, so nothing to accept.
    dated_first = sorted(EVERYTHING, key=lambda each: each % 4 == 1)
    ours = archive.review.decide("accepted", dated_first, by="Ada")
    assert len({ours.batch, *theirs}) == 4
    assert sorted(archive.review.undo(ours.batch)) == list(range(1, 61, 4))


def test_many_backs_are_paired_in_turns(tmp_path, monkeypatch):
    scans = [Scan(f"{number}_{side}.jpg") for number in range(6) for side in ("recto", "verso")]
    monkeypatch.setattr(pairing, "_PAIRS_A_TURN", 2)
    with Archive.open(make_archive(tmp_path, scans)) as archive:
        backs = []
        between_turns(monkeypatch, lambda: backs.append(int(archive.table.is_back.sum())))
        pairing.pair_scans(archive.store)
        assert [*backs, archive.table.is_back.sum()] == [2, 4, 6]


def test_whoever_waits_writes_before_a_jobs_next_turn(copy):
    store = copy("archive").store
    editor = threading.Thread(target=store.set, args=("editor", "was here"))
    with store.transaction():
        editor.start()
        with suppress(Timeout):
            while editor.is_alive():  # until it waits
                time.sleep(0.02)
                with FileLock(store.folder / "writing.lock", timeout=0):
                    pass
        store.make_way()
        assert store.get("editor") == "was here"
    editor.join()
