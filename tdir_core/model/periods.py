"""The calendar that every head shares: single years, and five-year periods."""

import re

import numpy as np

from tdir_core.arrays import Floats, Ints
from tdir_core.errors import TdirError

PERIOD_YEARS = 5
YEARS = np.arange(1860, 2027)
PERIODS = YEARS[::PERIOD_YEARS]


def read_span(text: str) -> tuple[int, int]:
    """The two years of "1930-1999"."""
    found = re.fullmatch(r"(\d{4})\s*[-–/]\s*(\d{4})", text.strip())
    if not found or int(found[1]) > int(found[2]):
        raise TdirError(f"{text!r} is not a span of years. Write the earlier first: 1930-1999.")
    return int(found[1]), int(found[2])


def period_index(years: Floats | Ints) -> Ints:
    """The period that each year lies in; years off the calendar go to its first or last."""
    return ((np.clip(years, YEARS[0], YEARS[-1]) - YEARS[0]) // PERIOD_YEARS).astype(np.int64)


def range_curves(year_from: Floats | Ints, year_to: Floats | Ints) -> Floats:
    """Date ranges [n] as soft labels [n, Y]: every year in a range is equally likely."""
    first, last = (np.clip(end, YEARS[0], YEARS[-1])[:, None] for end in (year_from, year_to))
    inside = ((first <= YEARS) & (last >= YEARS)).astype(np.float32)
    return inside / inside.sum(axis=1, keepdims=True)


def by_period(curves: Floats) -> Floats:
    """Probabilities of years [..., Y] -> of periods [..., P]."""
    return np.add.reduceat(curves, PERIODS - YEARS[0], axis=-1)


def blur(curves: Floats, years: float) -> Floats:
    """Spread each year's probability [..., Y] over its neighbours, as a Gaussian this wide."""
    kernel = np.exp(-0.5 * ((YEARS[:, None] - YEARS) / years) ** 2)
    kernel[kernel < 1e-9] = 0  # subnormal floats would make the product many times slower
    return curves @ (kernel / kernel.sum(axis=1, keepdims=True)).astype(np.float32)
