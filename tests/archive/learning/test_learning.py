from dataclasses import replace

import numpy as np
import pytest

from tdir_core import TdirError
from tdir_core.archive.editing.decisions import Review
from tdir_core.archive.estimates.dating import refresh_estimates
from tdir_core.archive.estimates.heads import active_head, adopt_head
from tdir_core.archive.learning import learning
from tdir_core.archive.learning.background import Learner
from tdir_core.archive.learning.learning import Learning, read_learned
from tdir_core.archive.learning.samples import read_samples
from tdir_core.archive.records.photographs import read_photographs
from tdir_core.archive.store.database import Store
from tdir_core.arrays import unit
from tdir_core.progress import Stopped
from tests.archives import Scan
from tests.model import world
from tests.model.stores import decide, estimates, make_store

SAMPLES = world.make_samples(160, objects=1)


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("TDIR_CACHE", str(tmp_path / "cache"))
    with make_store(tmp_path / "archive", SAMPLES, undated=40) as made:
        yield made


def error_of_the_undated(store):
    found = estimates(store)
    return np.mean([abs(found[row + 1]["year"] - SAMPLES.years[row]) for row in range(40)])


def test_learning_dates_the_rest_better_and_can_be_undone_step_by_step(store):
    untouched, error = estimates(store), error_of_the_undated(store)
    first = Learning(store).learn()
    assert first.kept and first.dated == 120 and first.error_after < first.error_before
    assert error_of_the_undated(store) < 0.8 * error
    assert {each["head"] for each in estimates(store).values()} == {first.head}
    assert [n for n, each in estimates(store).items() if each["held_out_curve"]] == [
        *range(41, 161)
    ]

    second = Learning(store).learn()
    assert second.error_before == first.error_after  # held out, not what the head has memorised
    assert Learning(store).undo() == first.head
    assert Learning(store).undo() == "start"
    assert estimates(store) == untouched
    with pytest.raises(TdirError, match="nothing to undo"):
        Learning(store).undo()


def test_a_worse_head_is_not_kept(store):
    perfect = [*zip(SAMPLES.ids.tolist(), SAMPLES.year_from.tolist(), strict=True)]
    adopt_head(store, replace(active_head(store), name="perfect"), {"held_out_years": perfect})
    before = estimates(store)
    report = Learning(store).learn()
    assert (report.kept, report.error_before, active_head(store).name) == (False, 0, "perfect")
    assert "the model stays" in str(report)
    assert estimates(store) == before


def test_stopping_at_the_last_moment_changes_nothing(store):
    def stop(stage, done, total):
        if stage == "Dating":
            raise Stopped

    before = estimates(store)
    with pytest.raises(Stopped):
        Learning(store).learn(stop)
    assert (active_head(store).name, estimates(store)) == ("start", before)


def test_only_dates_that_a_person_gave_are_trained_on(store):
    decide(store, 1, "typed", 1931)
    decide(store, 2, "accepted", 1932)
    change = "UPDATE records SET {} WHERE photograph_id = {}".format
    store.db.execute(
        change("year_from = 1933, year_to = 1933, date_source = 'accepted_estimate'", 3)
    )
    store.db.execute(change("year_from = 1946", 4))
    store.db.execute(change("year_from = 1900, year_to = 1999", 41))
    store.db.execute(change("is_back = 1", 42))
    store.db.execute(change("year_from = 1930, year_to = 1930, approximate = 1", 43))
    samples = read_samples(store)
    assert samples.ids.tolist() == [1, *range(43, 161)]
    assert (samples.year_from[:2].tolist(), samples.year_to[:2].tolist()) == (
        [1931, 1927],
        [1931, 1933],
    )
    assert len(read_samples(store, most=25).objects) == 25


def test_indexing_learns_when_the_dates_have_changed_and_not_after_an_undo(store):
    Learning(store).learn()
    assert Learning(store).after_indexing() is None
    store.db.execute("UPDATE records SET year_to = year_to + 1")
    assert Learning(store).after_indexing().head == active_head(store).name
    assert Learning(store).undo().startswith("learned-")
    assert Learning(store).after_indexing() is None


@pytest.fixture
def box(tmp_path, monkeypatch):
    """Nothing is dated, and the first two photographs are nearly one."""
    monkeypatch.setenv("TDIR_CACHE", str(tmp_path / "cache"))
    siblings = replace(SAMPLES, photographs=SAMPLES.photographs.copy())
    siblings.photographs[1] = unit(3 * siblings.photographs[0] + siblings.photographs[1])
    with make_store(tmp_path / "box", siblings, undated=160) as made:
        yield made


def type_date(store, ids, year):
    return Review(store).decide("typed", ids, by="Ada", date_text=str(year))


def test_a_typed_date_moves_its_sibling_and_no_accepted_estimate_and_is_undone(box):
    Review(box).decide("accepted", [3], by="Ada")
    accepted, before = read_photographs(box, [3]), estimates(box)
    typed = type_date(box, [1], before[1]["year"] + 20)
    moved = {n: each["year"] - before[n]["year"] for n, each in estimates(box).items()}
    assert moved[2] > 10 > np.median(list(moved.values())) > 0
    assert read_photographs(box, [3]) == accepted
    assert "too few" in read_learned(box).caveat
    with Store(box.folder) as reopened:
        refresh_estimates(reopened)
        assert estimates(reopened)[2]["year"] == before[2]["year"] + moved[2]
    Review(box).undo(typed.batch)
    assert estimates(box) == before


def test_learning_by_itself_can_be_switched_off_and_on_and_undone(box):
    before = estimates(box)
    Learning(box).set_automatic(False)
    type_date(box, [1], 1990)
    assert (Learning(box).after_indexing(), estimates(box)) == (None, before)
    Learning(box).set_automatic(True)
    assert estimates(box)[2]["year"] > before[2]["year"]
    assert (Learning(box).undo(), estimates(box)) == ("start", before)


def test_two_batches_are_two_dates(box):
    type_date(box, range(1, 21), 1920)
    type_date(box, range(21, 41), 1960)
    report = Learning(box).learn()
    assert (report.dated, report.error_after) == (40, None)
    assert "there are 2, counting a batch" in str(report)


def test_in_a_large_archive_the_files_beside_it_move_at_once_and_the_rest_later(box, monkeypatch):
    monkeypatch.setattr(learning, "_MOST_DATED_AGAIN", 20)
    type_date(box, [50], 1990)
    heads = [each["head"] for each in estimates(box).values()]
    assert heads.count("start") == 140
    assert (
        len(Review(box).decide("accepted", range(1, 161), by="Ada", head="start").passed_over) == 1
    )
    Learning(box).if_changed()
    assert {each["head"] for each in estimates(box).values()} == {active_head(box).name}


def test_old_heads_are_forgotten_without_breaking_the_way_back(store, monkeypatch):
    monkeypatch.setattr(learning, "_HEADS_KEPT", 1)
    Learning(store).learn()
    Learning(store).learn()
    assert store.db.execute("SELECT count(*) FROM heads").fetchone()[0] == 2
    assert Learning(store).undo() == "start"


def test_learning_and_going_back(archive):
    learner, before = Learner(archive.store), archive.head.name
    learner.learn()
    learner.wait()
    assert "Learned from 45 dated photographs" in learner.state.outcome
    assert archive.photograph(1).head == archive.head.name != before
    assert read_learned(archive.store).dated == 45
    learner.undo()
    learner.wait()
    assert archive.photograph(1).head == before
    assert read_learned(archive.store) is None
    assert not (learner.state.running or learner.state.failed)


def test_one_run_at_a_time_and_stopping_changes_nothing(archive):
    learner, before = Learner(archive.store), archive.head.name
    with archive.store.transaction():  # the run cannot store a head while this is open
        learner.learn()
        with pytest.raises(TdirError, match="already learning"):
            learner.learn()
        learner.stop()
        learner.wait()
    assert learner.state.outcome.startswith("Stopped")
    assert not learner.state.failed
    assert archive.head.name == before


def test_too_few_dates_are_reported(archive_of):
    learner = Learner(archive_of(Scan("a.jpg")).store)
    learner.learn()
    learner.wait()
    assert learner.state.failed
    assert "Too few dates" in learner.state.outcome
