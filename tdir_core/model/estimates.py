"""From a curve over the years to a year and its 80% range."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tdir_core.arrays import Floats, Ints

COVERAGE = 0.8

Bounds = tuple[int | None, int | None]
"""The earliest and the latest year possible, both included. `None` is an open end."""


@dataclass(frozen=True)
class Estimate:
    year: int  # the median, which has the least absolute error
    low: int
    high: int


def quantile_years(curves: Floats, years: Ints, shares: Sequence[float]) -> Ints:
    """[len(shares), n]: the first year by which each curve [n, Y] has gathered each share."""
    gathered = np.cumsum(curves, axis=1, dtype=np.float64)
    gathered /= gathered[:, -1:]
    return np.stack([years[(gathered >= share).argmax(axis=1)] for share in shares])


def year_and_range(curves: Floats, years: Ints, coverage: float = COVERAGE) -> Ints:
    """[3, n]: the median of each curve, and the two ends of its central range."""
    return quantile_years(curves, years, (0.5, (1 - coverage) / 2, (1 + coverage) / 2))


def summarise(
    curves: Floats, years: Ints, bounds: Sequence[Bounds | None] | None = None
) -> list[Estimate]:
    """An estimate for each curve [n, Y], given that the truth lies within its bounds."""
    limits = np.array([_closed(each) for each in bounds or [None] * len(curves)]).reshape(-1, 2)
    first, last = limits[:, :1], limits[:, 1:]
    # Bounds wholly off the calendar keep its nearest year, and are then applied exactly.
    inside = (years >= np.minimum(first, years[-1])) & (years <= np.maximum(last, years[0]))
    # The floor makes a range span its bounds where the picture contradicts them.
    found = year_and_range((curves.astype(np.float64) + 1e-7) * inside, years)
    return [Estimate(*row) for row in np.clip(found.T, first, last).tolist()]


def _closed(bounds: Bounds | None) -> tuple[int, int]:
    first, last = bounds or (None, None)
    return (-9999 if first is None else first, 9999 if last is None else last)
