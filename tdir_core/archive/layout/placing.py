"""Putting a picture on a map that is already drawn: beside its look-alikes, with no UMAP."""

from dataclasses import dataclass

import numpy as np

from tdir_core.archive.layout.likeness import nearest, read_likeness
from tdir_core.archive.store import Store
from tdir_core.arrays import Floats, Ints

# A place is five numbers: x and y in the plane, then x, y and z in space.
PLANE, SPACE = slice(0, 2), slice(2, 5)
SAMPLE = 10_000  # bounds the time and memory of fitting and placing, whatever the archive's size
_NEIGHBOURS = 6
_SOFTNESS = 0.1  # a neighbour this much further than the nearest counts for 1 / e
_REACH = 0.15  # the map is about 2 across


@dataclass(frozen=True)
class Anchors:
    """Photographs whose places are settled."""

    vectors: Floats  # [m, d + 1]
    places: Floats  # [m, 5]

    def place(self, vectors: Floats) -> Floats:
        """Likeness vectors [n, d + 1] -> places [n, 5]."""
        rows, distances = nearest(vectors, self.vectors, min(_NEIGHBOURS, len(self.vectors)))
        return gather(self.places[rows], np.exp((distances[:, :1] - distances) / _SOFTNESS))


def read_anchors(store: Store, ids: Ints, places: Floats) -> Anchors:
    """A sample of the placed photographs `ids` [n], ascending, which lie at `places` [n, 5]."""
    found, vectors = read_likeness(store, sample_of(ids))
    return Anchors(vectors, places[np.searchsorted(ids, found)])


def sample_of(ids: Ints) -> Ints:
    return np.random.default_rng(0).choice(ids, min(SAMPLE, len(ids)), replace=False)


def gather(places: Floats, weights: Floats) -> Floats:
    """Where each group of `places` [n, k, 5] with `weights` [n, k] is densest, [n, 5].

    A plain mean of places on two islands would lie in the sea between them.
    """
    centres = []
    for view in (places[..., PLANE], places[..., SPACE]):
        gaps = np.square(view[:, :, None] - view[:, None]).sum(axis=-1)
        pull = np.exp(-gaps / _REACH**2) * weights[:, None]  # [n, k, k]
        crowd = pull[np.arange(len(view)), np.argmax(pull.sum(axis=2) * np.sqrt(weights), axis=1)]
        centres.append((crowd[..., None] * view).sum(axis=1) / crowd.sum(axis=1, keepdims=True))
    return np.hstack(centres)
