"""How an archive's photographs are spread over the years."""

import datetime
from dataclasses import dataclass

import numpy as np

from tdir_core.archive.search.facts import Facts
from tdir_core.archive.search.query import FIRST_YEAR
from tdir_core.arrays import Ints, Mask

_MOST_BARS = 36
_WIDTHS = (1, 5, 10)


@dataclass(frozen=True)
class Bar:
    first: int
    last: int
    known: int
    estimated: int


def histogram(facts: Facts, shown: Mask) -> list[Bar]:
    """Count the `shown` photographs, each at the middle of its date, in an even number of bars.

    A year from before photography or from the future counts in the outermost bar.
    """
    dated = shown & ~np.isnan(facts.year)
    if not dated.any():
        return []
    years = _possible_years(facts, dated)
    width = next((w for w in _WIDTHS if np.ptp(years) < w * _MOST_BARS), _WIDTHS[-1])
    first = int(years.min()) // (2 * width) * 2 * width
    bars = (years - first) // width
    count = 2 * (int(bars.max()) // 2 + 1)
    known = np.bincount(bars[facts.known[dated]], minlength=count).tolist()
    estimated = np.bincount(bars[~facts.known[dated]], minlength=count).tolist()
    return [
        Bar(first + n * width, first + (n + 1) * width - 1, known[n], estimated[n])
        for n in range(count)
    ]


def photographs_from(facts: Facts, shown: Mask, first: int, last: int) -> Ints:
    """Ids of the `shown` photographs that `histogram` counts in these years, earliest first."""
    dated = shown & ~np.isnan(facts.year)
    years = _possible_years(facts, dated)
    within = (years >= first) & (years <= last)
    return facts.ids[dated][within][np.argsort(years[within], kind="stable")]


def decades(facts: Facts, shown: Mask) -> dict[tuple[int, int], Ints]:
    """The `shown` photographs' ids by decade, for each decade that has any, earliest first."""
    years = _possible_years(facts, shown & ~np.isnan(facts.year))
    firsts = np.unique(years // 10 * 10).tolist()
    spans = [(max(first, FIRST_YEAR), min(first + 9, last_year())) for first in firsts]
    return {span: photographs_from(facts, shown, *span) for span in spans}


def last_year() -> int:
    return datetime.date.today().year


def evenly(ids: Ints, count: int) -> Ints:
    """At most `count` of them, spread from the first to the last."""
    return ids if len(ids) <= count else ids[(2 * np.arange(count) + 1) * len(ids) // (2 * count)]


def _possible_years(facts: Facts, dated: Mask) -> Ints:
    return np.clip(facts.year[dated], FIRST_YEAR, last_year()).astype(np.int64)
