import numpy as np
import pytest

from tdir_core import Archive
from tdir_core.archive.learning.diagnostics import FEWEST_DATED
from tdir_core.archive.store.values import pack
from tdir_core.model.periods import FORMAT_1_CALENDAR as CALENDAR


@pytest.fixture
def archive(sample_archive):
    with Archive.open(sample_archive) as archive:
        yield archive


def test_a_curve_that_saw_the_date_is_not_the_one_measured(archive):
    curve = CALENDAR.range_curves(np.array([1930]), np.array([1950]))[0]
    archive.store.db.execute("UPDATE estimates SET held_out_curve = ?", (pack(curve),))
    held_out = archive.diagnostics.held_out()
    # Nine dated photographs in each of 1900, 1920, 1940, 1960 and 1980; all are taken for 1940.
    assert sorted(held_out.errors) == [0] * 9 + [20] * 18 + [40] * 18
    assert (held_out.coverage(0.8), held_out.guessing_error) == (0.2, 24)


def test_restricted_and_loosely_dated_photographs_are_not_counted(archive):
    archive.store.db.execute("UPDATE photographs SET restricted = 1 WHERE id > 28")
    assert len(archive.for_visitors().diagnostics.held_out().errors) == 21
    archive.store.db.execute("UPDATE records SET year_to = year_to + 30 WHERE photograph_id < 9")
    assert archive.for_visitors().diagnostics.held_out() is None


def test_it_takes_as_many_dates_as_learning_says(archive):
    archive.store.db.execute("UPDATE records SET year_from = NULL WHERE photograph_id > 27")
    assert len(archive.diagnostics.held_out().errors) == FEWEST_DATED
    archive.store.db.execute("UPDATE records SET year_from = NULL WHERE photograph_id = 27")
    assert archive.diagnostics.held_out() is None
    assert f"that takes {FEWEST_DATED} and there" in archive.learning.learn().caveat


def test_an_object_that_shows_its_time_beats_one_that_never_changes(archive):
    archive.store.db.executescript("""
        INSERT INTO entries (photograph_id, category, features)
        SELECT photograph_id, 'hat', features FROM entries WHERE category IS NULL;
        INSERT INTO entries (photograph_id, category, features)
        SELECT id, 'tree', (SELECT features FROM entries WHERE id = 1) FROM photographs;
    """)
    best, *others = archive.diagnostics.category_scores()
    assert (best.category, best.objects) == ("hat", 45)
    assert best.gain > 0.15
    assert [each.gain < 0.05 for each in others if each.category == "tree"] == [True]
    archive.store.db.execute("UPDATE photographs SET restricted = 1 WHERE id >= 10")
    assert archive.for_visitors().diagnostics.category_scores() == []
