"""Year curves in the store: float16 probabilities, after the year of the first of them."""

from collections.abc import Sequence

import numpy as np

from tdir_core.archive.store.values import pack, unpack
from tdir_core.arrays import Floats
from tdir_core.model.periods import FORMAT_1_CALENDAR, Calendar


def pack_curves(curves: Floats, calendar: Calendar) -> list[bytes]:
    first = pack(np.array([calendar.first]))  # float16 holds every year up to 2048 exactly
    return [first + pack(curve) for curve in curves]


def unpack_curves(blobs: Sequence[bytes], calendar: Calendar) -> Floats:
    """[len(blobs), Y] on this calendar, whichever head made each."""
    curves = np.empty((len(blobs), len(calendar.years)), np.float32)
    sizes = np.fromiter(map(len, blobs), np.int64, len(blobs))
    for size in np.unique(sizes).tolist():
        rows = np.flatnonzero(sizes == size)
        stored = unpack([blobs[row] for row in rows.tolist()], size // 2)
        # Format 1 stored no year, so its curves start with a probability.
        firsts = np.where(stored[:, 0] > 1, stored[:, 0], 0).astype(np.int64)
        for first in np.unique(firsts).tolist():
            own = stored[firsts == first, 1 if first else 0 :]
            made_on = Calendar(first, first + own.shape[1] - 1) if first else FORMAT_1_CALENDAR
            curves[rows[firsts == first]] = calendar.adopt(own, made_on)
    return curves
