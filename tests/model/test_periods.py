import numpy as np
import pytest

from tdir_core.errors import TdirError
from tdir_core.model.periods import PERIODS, by_period, period_index, range_curves, read_span


def test_a_range_is_shared_between_its_periods():
    (shares,) = by_period(range_curves(np.array([1933]), np.array([1940])))
    assert dict(zip(PERIODS[shares > 0], shares[shares > 0] * 8, strict=True)) == {
        1930: 2,
        1935: 5,
        1940: 1,
    }


def test_years_off_the_calendar_go_to_its_ends():
    assert PERIODS[period_index(np.array([1840, 1954.5, 2100]))].tolist() == [1860, 1950, 2025]
    assert range_curves(np.array([1840]), np.array([1850]))[0, 0] == 1


@pytest.mark.parametrize("text", ["1999-1930", "1930", "soon"])
def test_what_is_no_span_is_refused(text):
    with pytest.raises(TdirError, match=text):
        read_span(text)
