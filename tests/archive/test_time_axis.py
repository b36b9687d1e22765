import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdir_core.archive.search.facts import Facts
from tdir_core.archive.time_axis import Bar, decades, evenly, histogram, photographs_from
from tests.mapped import add, empty_store


@pytest.fixture
def store(tmp_path):
    with empty_store(tmp_path) as store:
        yield store


def test_known_and_estimated_dates_are_counted_apart(store):
    for year, dated in [(1951, True), (1951, False), (1952, True), (None, False)]:
        add(store, year=year, dated=dated)
    add(store, year=1900, restricted=1)
    facts = Facts.read(store)
    assert histogram(facts, ~facts.restricted) == [
        Bar(1950, 1950, 0, 0),
        Bar(1951, 1951, 1, 1),
        Bar(1952, 1952, 1, 0),
        Bar(1953, 1953, 0, 0),
    ]
    assert photographs_from(facts, ~facts.restricted, 1900, 1951).tolist() == [1, 2]


def test_a_mistyped_year_does_not_stretch_the_axis(store):
    early, *_ = [add(store, year=year, dated=True) for year in (195, 1950, 9150)]
    facts = Facts.read(store)
    bars = histogram(facts, ~facts.restricted)
    assert (bars[0].first, sum(bar.known for bar in bars)) == (1820, 3)
    assert len(bars) < 30
    assert decades(facts, ~facts.restricted)[1826, 1829].tolist() == [early]


def test_no_years_no_axis(store):
    add(store)
    facts = Facts.read(store)
    assert (histogram(facts, ~facts.restricted), decades(facts, ~facts.restricted)) == ([], {})


@given(st.integers(0, 200), st.integers(1, 30))
def test_an_even_choice_repeats_nothing(size, count):
    chosen = evenly(np.arange(size), count)
    assert len(set(chosen)) == len(chosen) == min(size, count)
