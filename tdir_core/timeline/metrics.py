"""The paper's measures (section 5.4): how well years are ordered and pictures are dated."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

# The tolerated and the intolerable error, in years, at the two ends of the paper's span.
_TAI_SPAN = (1700, 2024)
_TOLERATED = (20, 5)
_INTOLERABLE = (50, 15)


@dataclass(frozen=True)
class Order:
    """Agreement with the calendar, each from -1 (reversed) through 0 (none) to 1 (perfect)."""

    rho: float
    tau: float
    mndl: float


def measure_order(positions: ArrayLike, years: ArrayLike) -> Order:
    """Compare the places `positions` [Y] of the distinct `years` [Y] along a line with time."""
    from scipy.stats import kendalltau, spearmanr

    if np.ptp(positions) == 0:
        return Order(0.0, 0.0, 0.0)
    return Order(
        rho=float(spearmanr(positions, years).statistic),
        tau=float(kendalltau(positions, years).statistic),
        mndl=_mndl(positions, years),
    )


def _mndl(positions: ArrayLike, years: ArrayLike) -> float:
    """1 - 2 S / M, where S adjacent swaps sort the years and M is the most that could be needed.

    Two years in one place count as half a swap, so that the order of the input cannot flatter it.
    """
    in_time = np.asarray(positions, dtype=np.float64)[np.argsort(years)]
    earlier, later = np.triu_indices(len(in_time), k=1)
    swaps = (in_time[earlier] > in_time[later]) + (in_time[earlier] == in_time[later]) / 2
    return float(1 - 2 * swaps.mean())


def mean_absolute_error(predicted: ArrayLike, true: ArrayLike) -> float:
    return float(np.abs(np.subtract(predicted, true, dtype=np.float64)).mean())


def time_adaptive_accuracy(predicted: ArrayLike, true: ArrayLike) -> float:
    """Mean TAI (equation 4): full marks for a small error, and more is forgiven long ago."""
    years = np.asarray(true, dtype=np.float64)
    error = np.abs(np.subtract(predicted, years))
    tolerated = np.interp(years, _TAI_SPAN, _TOLERATED)
    intolerable = np.interp(years, _TAI_SPAN, _INTOLERABLE)
    return float(np.where(error <= tolerated, 1, np.maximum(1 - error / intolerable, 0)).mean())
