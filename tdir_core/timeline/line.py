"""Reading a year off a line on which the years have their places."""

import numpy as np

from tdir_core.arrays import Floats, Ints


def nearest_years(places: Floats, positions: Floats, years: Ints) -> Floats:
    """For each of `places` [n], the one of `years` [Y] whose position [Y] is closest."""
    marks, marked_years = _marks(positions, years)
    return marked_years[np.searchsorted((marks[:-1] + marks[1:]) / 2, places)]


def interpolated_years(places: Floats, positions: Floats, years: Ints) -> Floats:
    """Equation 3: between the year before and the year after, in proportion to distance."""
    return np.interp(places, *_marks(positions, years)).astype(np.float32)


def _marks(positions: Floats, years: Ints) -> tuple[Floats, Floats]:
    """Distinct ascending positions and their years; years in one place give their middle one."""
    order = np.lexsort((years, positions))
    marks, starts, counts = np.unique(positions[order], return_index=True, return_counts=True)
    return marks, years[order][starts + counts // 2].astype(np.float32)
