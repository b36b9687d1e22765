"""The paper's checks on the proxies themselves (appendices E.2 and E.4)."""

import math
from dataclasses import dataclass

import numpy as np

from tdir_core.arrays import Floats, unit


@dataclass(frozen=True)
class Geometry:
    mean_cosine: float  # mean |cos| between categories and periods; 0 is orthogonal
    random_cosine: float  # the same for random vectors with as many dimensions
    midpoint_share: float  # of periods nearer to their neighbours' midpoint than to either one
    midpoint_cosine: float
    neighbour_cosine: float  # to the nearer neighbour
    cosine_by_gap: list[float]  # between periods 1, 2, ... steps apart


def measure_geometry(categories: Floats, periods: Floats) -> Geometry:
    """`categories` [C, d] and three or more consecutive `periods` [P, d]."""
    categories, periods = unit(categories), unit(periods)
    earlier, inner, later = periods[:-2], periods[1:-1], periods[2:]
    to_midpoint = (inner * unit(earlier + later)).sum(axis=1)
    to_neighbour = np.maximum((inner * earlier).sum(axis=1), (inner * later).sum(axis=1))
    cosines = periods @ periods.T
    return Geometry(
        mean_cosine=float(abs(categories @ periods.T).mean()),
        random_cosine=math.sqrt(2 / (math.pi * periods.shape[1])),
        midpoint_share=float((to_midpoint > to_neighbour).mean()),
        midpoint_cosine=float(to_midpoint.mean()),
        neighbour_cosine=float(to_neighbour.mean()),
        cosine_by_gap=[float(np.diagonal(cosines, gap).mean()) for gap in range(1, len(periods))],
    )
