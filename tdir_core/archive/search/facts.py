"""What ranking needs to know of every photograph, as arrays."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tdir_core.archive.store import Store
from tdir_core.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class Facts:
    """A row for each photograph, in the order of their ids. An unknown year is NaN."""

    ids: Ints
    year: Floats
    year_from: Floats
    year_to: Floats
    known: Mask  # the date is stated, not estimated
    accepted: Mask  # the date is an estimate that an archivist accepted
    approximate: Mask
    restricted: Mask
    is_back: Mask
    collection: Ints  # places in `collections`
    collections: tuple[str, ...]

    @classmethod
    def read(cls, store: Store) -> Self:
        rows = store.db.execute(
            "SELECT p.id, year, d.year_from, d.year_to, known, "
            "       d.date_source = 'accepted_estimate', d.approximate, "
            "       p.restricted OR r.restricted, is_back, coalesce(collection, '') "
            "FROM photographs p JOIN dates d ON d.photograph_id = p.id "
            "LEFT JOIN records r ON r.photograph_id = p.id ORDER BY p.id"
        ).fetchall()
        ids, *columns, names = zip(*rows, strict=True) if rows else [()] * 10
        year, year_from, year_to = np.array(columns[:3], np.float32)
        known, accepted, approximate, restricted, is_back = np.array(columns[3:], bool)
        places = {name: place for place, name in enumerate(sorted(set(names)))}
        return cls(
            np.array(ids, np.int64),
            year,
            year_from,
            year_to,
            known,
            accepted,
            approximate,
            restricted,
            is_back,
            np.array([places[name] for name in names], np.int32),
            tuple(places),
        )

    def rows_of(self, photograph_ids: Any) -> Ints:
        """Where these photographs stand. Each must be present."""
        return np.searchsorted(self.ids, photograph_ids)

    def find(self, photograph_ids: Any) -> tuple[Mask, Ints]:
        """Which of these photographs are present, and where those stand."""
        wanted = np.asarray(photograph_ids, np.int64)
        rows = self.rows_of(wanted)
        present = rows < len(self.ids)
        present[present] = self.ids[rows[present]] == wanted[present]
        return present, rows[present]

    def among(self, photograph_ids: Any) -> Mask:
        return np.isin(self.ids, np.fromiter(photograph_ids, np.int64))

    def in_collections(self, names: tuple[str, ...]) -> Mask:
        chosen = [place for place, name in enumerate(self.collections) if name in names]
        return np.isin(self.collection, chosen)
