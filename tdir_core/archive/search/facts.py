"""What ranking needs to know of every photograph, as arrays."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from tdir_core.archive.store import Store, id_list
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
    def read(cls, store: Store, photograph_ids: Ints | None = None) -> Self:
        """Of these photographs, or of all."""
        some = photograph_ids is not None
        cursor = store.db.cursor()
        cursor.row_factory = None  # plain tuples, as there may be millions
        rows = cursor.execute(
            "SELECT p.id, year, d.year_from, d.year_to, known, "
            "       d.date_source = 'accepted_estimate', d.approximate, "
            "       p.restricted OR r.restricted, is_back, coalesce(collection, '') "
            "FROM photographs p JOIN dates d ON d.photograph_id = p.id "
            "LEFT JOIN records r ON r.photograph_id = p.id "
            f"{'WHERE p.id IN (SELECT value FROM json_each(?))' * some} ORDER BY p.id",
            [] if photograph_ids is None else [id_list(photograph_ids)],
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

    def renewed(self, store: Store, changed: Ints) -> Self:
        """With these photographs read again, whether they are new, altered or gone."""
        old, new = self.take(np.flatnonzero(~self.among(changed))), self.read(store, changed)
        places = old.rows_of(new.ids)
        in_use = np.flatnonzero(np.bincount(old.collection))
        names = sorted({*(old.collections[place] for place in in_use), *new.collections})
        old, new = old._renumbered(names), new._renumbered(names)
        columns: dict[str, Any] = {
            name: np.insert(old_column, places, getattr(new, name))
            for name, old_column in old._columns()
        }
        return replace(old, **columns)

    def take(self, rows: Ints) -> Self:
        return replace(self, **{name: column[rows] for name, column in self._columns()})

    @cached_property
    def distinct_dates(self) -> tuple["Facts", Ints]:
        """One photograph for each date that occurs, and which of those stands for each row."""
        first, last = (
            np.nan_to_num(end, nan=-1).astype(np.int64) for end in (self.year_from, self.year_to)
        )
        keys = (first << 32) + (last << 3) + 4 * self.known + 2 * self.accepted + self.approximate
        _, rows, places = np.unique(keys, return_index=True, return_inverse=True)
        return self.take(rows), places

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
        chosen = np.zeros(len(self.ids), bool)
        chosen[self.find(np.fromiter(photograph_ids, np.int64))[1]] = True
        return chosen

    def in_collections(self, names: tuple[str, ...]) -> Mask:
        return np.array([name in names for name in self.collections], bool).take(self.collection)

    def _columns(self) -> list[tuple[str, Any]]:
        return [(f.name, getattr(self, f.name)) for f in fields(self) if f.name != "collections"]

    def _renumbered(self, names: list[str]) -> Self:
        places = {name: place for place, name in enumerate(names)}
        renamed = np.array([places.get(name, -1) for name in self.collections], np.int32)
        return replace(self, collection=renamed[self.collection], collections=tuple(names))
