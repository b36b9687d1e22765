"""A small archive's entries, all in memory, so that its searches are exact."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tdir_core.archive.store import Entries, Store
from tdir_core.arrays import Floats, Ints
from tdir_core.model.head import Head


@dataclass(frozen=True)
class Vectors:
    """Entries as one head sees them. A photograph's whole picture is always among its entries."""

    ids: Ints  # [n]
    photograph_ids: Ints  # [n]
    labels: Ints  # [n], the detector's category as a place in the head's; -1 for any other
    wholes: Ints  # [n], the row of each entry's whole photograph
    features: Floats  # [n, d]
    category_scores: Floats  # [n, C]

    @classmethod
    def of(cls, entries: Entries, head: Head) -> Self:
        places = {name: place for place, name in enumerate(head.categories)}
        whole_rows = {
            photograph: row
            for row, photograph in enumerate(entries.photograph_ids.tolist())
            if entries.categories[row] is None
        }
        wholes = np.array([whole_rows[each] for each in entries.photograph_ids.tolist()], np.int64)
        return cls(
            entries.ids,
            entries.photograph_ids,
            np.array([places.get(name or "", -1) for name in entries.categories], np.int32),
            wholes,
            entries.features,
            head.category_scores(entries.features, entries.features[wholes]),
        )

    def is_current(self, store: Store) -> bool:
        """Entries are only added, with rising ids, and deleted; so two numbers tell."""
        stored = store.db.execute("SELECT count(*), coalesce(max(id), 0) FROM entries").fetchone()
        return tuple(stored) == (len(self.ids), self.ids[-1] if len(self.ids) else 0)
