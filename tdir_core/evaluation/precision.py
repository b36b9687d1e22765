"""Precision at 10 (equations 25 and 26, and appendix E.1), and its summaries."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tdir_core.arrays import Floats, Ints
from tdir_core.evaluation.gallery import Queries, Truth

K = 10


@dataclass(frozen=True, eq=False)
class Outcomes:
    """One ranking's answers to one mode's queries."""

    precision: Floats  # [q, 3]: the object right, the period right, and both
    categories: Ints  # [q]
    source_periods: Ints  # [q]: the example's own
    target_periods: Ints  # [q]


@dataclass(frozen=True)
class Spread:
    """A figure's mean over seeds, and its standard deviation."""

    mean: float
    deviation: float

    @classmethod
    def of(cls, values: Sequence[float] | Floats) -> "Spread":
        return cls(float(np.mean(values)), float(np.std(values, ddof=len(values) > 1)))


@dataclass(frozen=True)
class Slice:
    """Precision over the queries that share a label, pooled over seeds."""

    label: int | str
    queries: int
    object: float
    date: float
    joint: float


def judge(scores: Floats, queries: Queries, truth: Truth) -> Outcomes:
    """`scores` [q, m]. In a gallery of fewer than ten, the empty places count as wrong."""
    hidden = queries.hidden(truth)
    top = np.argsort(np.where(hidden, np.inf, -scores), axis=1)[:, :K]
    shown = ~np.take_along_axis(hidden, top, axis=1)
    right_object = shown & (truth.categories[top] == queries.categories[:, None])
    right_date = shown & (truth.periods[top] == queries.periods[:, None])
    right = np.stack([right_object, right_date, right_object & right_date], axis=1)
    return Outcomes(
        right.sum(axis=2) / K, queries.categories, truth.periods[queries.examples], queries.periods
    )


def best_possible(truth: Truth, queries: Queries) -> Floats:
    """[q, m]: the scores of a ranking that knew the answers."""
    return 1.0 * (truth.categories == queries.categories[:, None]) + (
        truth.periods == queries.periods[:, None]
    )


def slices(labels: np.ndarray, precision: Floats) -> list[Slice]:
    return [
        Slice(label, int((labels == label).sum()), *precision[labels == label].mean(0).tolist())
        for label in np.unique(labels).tolist()
    ]
