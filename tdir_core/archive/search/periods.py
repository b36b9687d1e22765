"""How well each photograph's date fits the period that was asked for, in nats up to zero."""

from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np

from tdir_core.archive.dating import CIRCA_YEARS
from tdir_core.archive.search.holdings import Holdings
from tdir_core.arrays import Floats
from tdir_core.model.composition import period_of_years, when_scores
from tdir_core.model.head import Head

_HALF_FIT_YEARS = 2
_AXIS = np.arange(1000, date.today().year + 11)  # catalogues hold drawings too


@dataclass(frozen=True)
class Period:
    """Years, and the same as a curve over the head's years. An example's curve has its own shape."""

    first: int
    last: int
    curve: Floats  # [Y]

    @classmethod
    def of_years(cls, head: Head, first: int, last: int) -> Self:
        return cls(first, last, period_of_years(head, first, last))


def period_scores(holdings: Holdings, period: Period, *, by_looks: bool) -> Floats:
    """[photographs]: by the date where there is one, else by appearance."""
    looks = when_scores(period.curve, holdings.curves)
    if by_looks:
        return looks
    facts = holdings.facts
    slack = CIRCA_YEARS * facts.approximate
    dated = _mean_fit(period, facts.year_from - slack, facts.year_to + slack)
    # An estimate's range knows what its curve does not: "after 1945", or its folder's span.
    reach = np.fmax(0, np.fmax(facts.year_from - period.last, period.first - facts.year_to))
    estimated = np.minimum(looks, np.log(_fit(reach)))
    return np.where(facts.known | facts.accepted, dated, estimated).astype(np.float32)


def _fit(years_away: Floats) -> Floats:
    """Falls slowly: where a period has no cars, the nearest cars beat that period's horses."""
    return 1 / (1 + (years_away / _HALF_FIT_YEARS) ** 2)


def _mean_fit(period: Period, first: Floats, last: Floats) -> Floats:
    """The log of the fit averaged over each range, so that "1956" beats "20th century"."""
    away = np.maximum(0, np.maximum(period.first - _AXIS, _AXIS - period.last))
    running = np.concatenate([[0], np.cumsum(_fit(away.astype(np.float64)))])
    start, end = (
        np.clip(np.nan_to_num(years) - _AXIS[0], 0, len(_AXIS) - 1).astype(np.int64)
        for years in (first, np.fmax(first, last))
    )
    return np.log((running[end + 1] - running[start]) / (end + 1 - start))
