"""Honest ranges: conformal sharpening, relaxed for pictures unlike any that were seen."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tdir_core.arrays import Floats
from tdir_core.model.estimates import COVERAGE, year_and_range
from tdir_core.model.periods import YEARS

_SHARPNESS_LIMITS = (0.25, 4.0)


@dataclass(frozen=True)
class Familiarity:
    """Turns a picture's likeness to the photographs that a dater knows into a share of trust."""

    strange: float  # a likeness at which a picture is wholly new
    familiar: float  # and one from which it is wholly ordinary

    def of(self, likeness: Floats) -> Floats:
        """[n], from 0 to 1."""
        return np.clip((likeness - self.strange) / (self.familiar - self.strange), 0, 1)


def sharpen(curves: Floats, sharpness: float | Floats) -> Floats:
    """Narrow (above 1) or widen (below 1) each curve [n, Y] without moving its median.

    The odds of "no later than this year" are raised to the power `sharpness`. A temperature would
    pull the median towards the highest peak, which measures worse.
    """
    before = np.cumsum(curves, axis=1, dtype=np.float64)
    before = np.clip(before / before[:, -1:], 0, 1)
    power = np.reshape(sharpness, (-1, 1))
    earlier, later = before**power, (1 - before) ** power
    return np.diff(earlier / (earlier + later), axis=1, prepend=0).astype(np.float32)


def conformal_sharpness(
    curves_at: Callable[[float], Floats], true_years: Floats, weights: Floats | None = None
) -> float:
    """The greatest sharpness at which 80% ranges hold 80% of the true years.

    `curves_at` gives curves [n, Y] for a sharpness, from a model that never saw these photographs.
    """
    # Split conformal prediction asks for a little more of a small sample.
    wanted = min(1.0, COVERAGE * (1 + 1 / len(true_years)))
    truth = np.clip(true_years, YEARS[0], YEARS[-1])
    loose, tight = np.log(_SHARPNESS_LIMITS)
    for _ in range(10):
        middle = (loose + tight) / 2
        _, low, high = year_and_range(curves_at(np.exp(middle)), YEARS)
        if np.average((low <= truth) & (truth <= high), weights=weights) >= wanted:
            loose = middle
        else:
            tight = middle
    return float(np.exp(loose))
