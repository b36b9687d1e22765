"""Training tuples: two entries of one category, from different periods."""

import numpy as np

from tdir_core.arrays import Floats, Ints
from tdir_core.errors import TdirError


def balancing_weights(*labels: Ints) -> Floats:
    """[n]: weights that go half way, in logarithms, to making each of `labels` [n] uniform."""
    return np.prod([np.bincount(each)[each] ** -0.5 for each in labels], axis=0)


def draw_pairs(
    categories: Ints, periods: Ints, weights: Floats, count: int, rng: np.random.Generator
) -> Ints:
    """[count, 2] indices. Both ends are drawn in proportion to `weights` [n]."""
    members = [np.flatnonzero(categories == category) for category in np.unique(categories)]
    pairable = [rows for rows in members if np.ptp(periods[rows]) > 0]
    if not pairable:
        raise TdirError("Training needs a category that is seen in two different periods.")
    rows = np.concatenate(pairable)
    firsts = _draw(rows, weights, count, rng)
    seconds = np.empty_like(firsts)
    for rows in pairable:
        mine = np.flatnonzero(categories[firsts] == categories[rows[0]])
        for period in np.unique(periods[firsts[mine]]):
            slots = mine[periods[firsts[mine]] == period]
            seconds[slots] = _draw(rows[periods[rows] != period], weights, len(slots), rng)
    return np.column_stack([firsts, seconds])


def _draw(rows: Ints, weights: Floats, count: int, rng: np.random.Generator) -> Ints:
    return rng.choice(rows, count, p=weights[rows] / weights[rows].sum())
