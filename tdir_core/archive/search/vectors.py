"""Entries in memory, to be scored exactly: all of a small archive's, or some of a large one's."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tdir_core.archive.store import Entries, Store, id_list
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

    @classmethod
    def read(cls, store: Store, head: Head, entry_ids: Ints) -> Self:
        """These entries, and the whole pictures that they are part of."""
        chosen = "SELECT value FROM json_each(?1)"
        wholes = (
            "SELECT whole.id FROM entries part JOIN entries whole USING (photograph_id) "
            f"WHERE part.id IN ({chosen}) AND whole.category IS NULL"
        )
        entries = store.entries_where(f"id IN ({chosen} UNION {wholes})", id_list(entry_ids))
        return cls.of(entries, head)

    def renewed(self, store: Store, head: Head, entry_ids: Ints) -> Self:
        """As `read`, but reading only what is not here yet: entries never change."""
        kept = np.isin(self.ids, entry_ids)
        kept[self.wholes[kept]] = True
        missing = entry_ids[~np.isin(entry_ids, self.ids)]
        if kept.all() and not len(missing):
            return self
        new = self.read(store, head, missing)
        ids = np.union1d(self.ids[kept], new.ids)

        def joined(old_column: Any, new_column: Any) -> Any:
            column = np.empty((len(ids), *old_column.shape[1:]), old_column.dtype)
            column[ids.searchsorted(self.ids[kept])] = (
                old_column if kept.all() else old_column[kept]
            )
            column[ids.searchsorted(new.ids)] = new_column
            return column

        return type(self)(
            ids,
            joined(self.photograph_ids, new.photograph_ids),
            joined(self.labels, new.labels),
            ids.searchsorted(joined(self.ids[self.wholes], new.ids[new.wholes])),
            joined(self.features, new.features),
            joined(self.category_scores, new.category_scores),
        )
