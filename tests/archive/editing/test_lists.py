import pytest

from tdir_core import NotFound, TdirError
from tdir_core.archive.editing import lists
from tdir_core.archive.editing.decisions import Review
from tdir_core.archive.editing.lists import Lists
from tdir_core.archive.store.database import Store


@pytest.fixture
def store(sample_archive):
    with Store(sample_archive) as opened:
        yield opened


def test_a_list_keeps_its_order_and_each_photograph_once(store):
    assert Lists(store).add("Liège", [9, 2, 9]) == 2
    assert Lists(store).add(" Lie\u0300ge ", [2, 5]) == 1
    Lists(store).add("boats", [2])
    assert Lists(store).members("Liège") == [9, 2, 5]
    assert Lists(store).all() == [lists.NamedList("boats", 1), lists.NamedList("Liège", 3)]
    assert Lists(store).holding(5) == ["Liège"]


def test_removing_returns_what_is_needed_to_put_it_back(store):
    Lists(store).add("a", [9, 2, 5])
    Lists(store).add("b", [2])
    assert Lists(store).remove("a", [2, 7]) == [2]
    assert Lists(store).remove("a") == [9, 5]
    with pytest.raises(NotFound, match=r"no list “a”\. It has: “b”"):
        Lists(store).members("a")
    assert store.count() == 60


def test_renaming_never_merges_two_lists(store):
    Lists(store).add("a", [3, 1])
    Lists(store).add("b", [2])
    with pytest.raises(TdirError, match="already a list"):
        Lists(store).rename("a", "b")
    Lists(store).rename("a", "'); DROP TABLE lists; --")
    assert Lists(store).members("'); DROP TABLE lists; --") == [3, 1]


@pytest.mark.parametrize(("name", "ids"), [(" ", [1]), ("x" * 121, [1]), ("a", [1, 999])])
def test_a_refused_addition_adds_nothing(store, name, ids):
    with pytest.raises(TdirError):
        Lists(store).add(name, ids)
    assert Lists(store).all() == []


def test_a_list_is_ordered_by_hand_or_by_date_and_keeps_its_captions(store):
    Lists(store).add("a", [18, 2, 10, 3])
    Lists(store).add("b", [2, 18])
    Lists(store).caption("a", 2, " First\r\nlight ")
    Lists(store).move("a", 3, 0)
    Lists(store).move("a", 18, 99)
    assert Lists(store).members("a") == [3, 2, 10, 18]
    for photograph, day in ((3, "12 June 1949"), (18, "March 1949")):
        Review(store).decide("typed", [photograph], by="Ada", date_text=day)
    Lists(store).sort_by_date("a")
    assert Lists(store).members("a") == [2, 10, 18, 3]
    assert Lists(store).entries("a")[0].caption == "First\nlight"
    assert Lists(store).entries("b") == [lists.ListEntry(2), lists.ListEntry(18)]
    with pytest.raises(NotFound, match="not on the list"):
        Lists(store).caption("b", 3, "Elsewhere")


def test_a_photograph_is_in_one_pair_and_restoring_brings_everything_back(store):
    def pairs():
        return [entry.paired_with for entry in Lists(store).entries("a")]

    Lists(store).add("a", [1, 2, 3])
    Lists(store).pair("a", 1, 2)
    Lists(store).pair("a", 2, 3)
    Lists(store).caption("a", 2, "Then")
    assert pairs() == [None, 3, 2]
    before = Lists(store).entries("a")
    Lists(store).remove("a", [2])
    assert pairs() == [None, None]
    Lists(store).add("a", [9])
    Lists(store).restore("a", before)
    assert Lists(store).entries("a") == [*before, lists.ListEntry(9)]
    Lists(store).pair("a", 3, None)
    assert pairs() == [None] * 4
