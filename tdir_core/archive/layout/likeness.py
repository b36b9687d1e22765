"""What "close" means on the map: alike to the encoder, and of a like estimated year.

The estimate is used even where the date is known. A dropped photograph can then be placed like
any other, and one whose catalogue date is at odds with its look stands out by its colour.
"""

import numpy as np

from tdir_core.archive.store import Store, id_list
from tdir_core.arrays import Floats, Ints

# So many years apart weigh as much as two unrelated pictures differ to the encoder.
_YEARS_A_UNIT = 40
_MIDDLE_YEAR = 1940
_ROWS = 1024  # of the distance matrix at a time


def likeness_vectors(features: Floats, years: Floats) -> Floats:
    """Features [n, d] and estimated years [n], NaN where there is none -> [n, d + 1]."""
    time = np.nan_to_num((years - _MIDDLE_YEAR) / _YEARS_A_UNIT)
    return np.column_stack([features, time]).astype(np.float32)


def read_likeness(store: Store, photograph_ids: Ints) -> tuple[Ints, Floats]:
    """Those of the photographs that still exist [n], and their likeness vectors [n, d + 1]."""
    entries = store.entries(photograph_ids, objects=False)
    estimates = dict(
        store.db.execute(
            "SELECT photograph_id, year FROM estimates "
            "WHERE photograph_id IN (SELECT value FROM json_each(?))",
            (id_list(photograph_ids),),
        )
    )
    years = np.array([estimates.get(each, np.nan) for each in entries.photograph_ids.tolist()])
    return entries.photograph_ids, likeness_vectors(entries.features, years)


def nearest(vectors: Floats, among: Floats, count: int) -> tuple[Ints, Floats]:
    """For each of `vectors` [n, d], the closest rows of `among` and their distances [n, count]."""
    half_lengths = np.square(among).sum(axis=1) / 2
    rows, distances = [], []
    for start in range(0, len(vectors), _ROWS):
        block = vectors[start : start + _ROWS]
        gaps = half_lengths - block @ among.T
        closest = np.argpartition(gaps, count - 1, axis=1)[:, :count]
        gaps = np.take_along_axis(gaps, closest, axis=1)
        order = np.argsort(gaps, axis=1)
        squared = 2 * np.take_along_axis(gaps, order, axis=1) + np.square(block).sum(1)[:, None]
        rows.append(np.take_along_axis(closest, order, axis=1))
        distances.append(np.sqrt(np.maximum(squared, 0)))
    return np.concatenate(rows), np.concatenate(distances)
