import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdir_core.model.estimates import Estimate, summarise
from tdir_core.model.periods import YEARS, range_curves

FLAT = range_curves(np.array([1900]), np.array([1920]))


@pytest.mark.parametrize(
    ("bounds", "expected"),
    [
        (None, (1910, 1902, 1918)),
        ((1910, None), (1915, 1911, 1919)),
        ((None, 1904), (1902, 1900, 1904)),
        ((1950, 1960), (1955, 1951, 1959)),  # the picture says otherwise, and so says nothing
        ((None, 1850), (1850, 1850, 1850)),
    ],
)
def test_bounds_narrow_an_estimate(bounds, expected):
    assert summarise(FLAT, YEARS, [bounds]) == [Estimate(*expected)]


@given(st.integers(1700, 2100), st.integers(0, 200), st.integers(0, 99))
def test_an_estimate_is_in_order_and_within_its_bounds(first, length, seed):
    curve = np.random.default_rng(seed).dirichlet(np.full(len(YEARS), 0.05), 1)
    (found,) = summarise(curve, YEARS, [(first, first + length)])
    assert first <= found.low <= found.year <= found.high <= first + length


def test_no_curves_give_no_estimates():
    assert summarise(FLAT[:0], YEARS, []) == []
