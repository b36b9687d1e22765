"""The year curves that the head has drawn from each photograph's pixels."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tdir_core.archive.store import Store, id_list, unpack
from tdir_core.arrays import Floats, Ints
from tdir_core.model.periods import YEARS

_WAVES = 32
_BATCH = 2048
_LEAST_FIT = 1e-4


def read_curves(store: Store, photograph_ids: Ints) -> Floats:
    """[photographs, Y], for rising ids; flat for one that has no estimate yet."""
    years = len(YEARS)
    curves = np.full((len(photograph_ids), years), 1 / years, np.float32)
    if len(photograph_ids) and np.ptp(photograph_ids) < len(photograph_ids):  # an unbroken run
        chosen, parameters = "BETWEEN ? AND ?", photograph_ids[[0, -1]].tolist()
    else:
        chosen, parameters = "IN (SELECT value FROM json_each(?))", [id_list(photograph_ids)]
    stored = store.db.execute(
        f"SELECT photograph_id, curve FROM estimates WHERE photograph_id {chosen} "
        f"AND length(curve) = {2 * years}",
        parameters,
    ).fetchall()
    rows = photograph_ids.searchsorted([row[0] for row in stored])
    curves[rows] = unpack([row[1] for row in stored], years)
    return curves


def _cosines() -> Floats:
    """[waves, Y], orthonormal."""
    waves = np.cos(np.pi * np.outer(np.arange(_WAVES), np.arange(len(YEARS)) + 0.5) / len(YEARS))
    return (waves / np.linalg.norm(waves, axis=1, keepdims=True)).astype(np.float32)


_COSINES = _cosines()


@dataclass(frozen=True)
class Outlines:
    """Curves are smooth, so a few cosines give their shape for a fifth of the memory and work."""

    weights: Floats  # [waves, highest photograph id + 1]

    @classmethod
    def empty(cls) -> Self:
        return cls(np.zeros((_WAVES, 0), np.float32))

    def renewed(self, store: Store, changed: Ints) -> Self:
        if not len(changed):
            return self
        changed = np.sort(changed)
        weights = np.pad(
            self.weights, [(0, 0), (0, max(0, changed[-1] + 1 - self.weights.shape[1]))]
        )
        for start in range(0, len(changed), _BATCH):
            ids = changed[start : start + _BATCH]
            weights[:, ids] = _COSINES @ read_curves(store, ids).T
        return type(self)(weights)

    def when_scores(self, period: Floats, photograph_ids: Ints) -> Floats:
        """Roughly `when_scores(period, read_curves(store, photograph_ids))`."""
        fits = ((_COSINES @ period.astype(np.float32)) @ self.weights).take(
            photograph_ids, mode="clip"
        )
        return np.log(np.maximum(fits, _LEAST_FIT))
