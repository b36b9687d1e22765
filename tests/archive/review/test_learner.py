import pytest

from tdir_core import TdirError
from tdir_core.archive.review.learner import Learner, read_learned
from tests.archives import Scan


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
    learner = Learner(archive_of(Scan("a.jpg", years=(1950, 1950))).store)
    learner.learn()
    learner.wait()
    assert learner.state.failed
    assert "Too few dates" in learner.state.outcome
