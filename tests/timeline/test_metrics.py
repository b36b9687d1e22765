import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdir_core.timeline.metrics import (
    Order,
    mean_absolute_error,
    measure_order,
    time_adaptive_accuracy,
)

YEARS = [1900, 1901, 1902, 1903]


def test_one_swap_among_four_years():
    order = measure_order([0, 2, 1, 3], YEARS)
    assert (order.rho, order.tau, order.mndl) == pytest.approx((0.8, 2 / 3, 2 / 3))


def test_years_in_one_place_earn_nothing():
    assert measure_order([5, 5, 5, 5], YEARS) == Order(0, 0, 0)
    assert measure_order([0, 0, 0, 1], YEARS).mndl == pytest.approx(0.5)


@given(st.permutations(range(8)))
def test_mndl_counts_the_swaps_of_a_bubble_sort(positions):
    line, swaps = list(positions), 0
    for _ in line:
        for i in range(7):
            if line[i] > line[i + 1]:
                line[i : i + 2] = line[i + 1], line[i]
                swaps += 1
    assert measure_order(positions, np.arange(8)).mndl == pytest.approx(1 - 2 * swaps / 28)


def test_mean_absolute_error():
    assert mean_absolute_error([1900, 1960], [1910, 1930]) == 20


@pytest.mark.parametrize(
    ("true", "error", "expected"),
    [
        (1700, 20, 1),
        (1700, 25, 0.5),
        (1700, 50, 0),
        (2024, -5, 1),
        (2024, -6, 0.6),
        (2024, -40, 0),
        (1862, 12.5, 1),
        (1862, 13, 0.6),
    ],
)
def test_tai_forgives_more_long_ago(true, error, expected):
    assert time_adaptive_accuracy([true + error], [true]) == pytest.approx(expected)
