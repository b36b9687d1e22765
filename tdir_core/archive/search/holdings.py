"""Everything that searches read from an archive, kept until the archive changes."""

import threading
from functools import cached_property

import numpy as np

from tdir_core.archive.dating import active_head
from tdir_core.archive.search.facts import Facts
from tdir_core.archive.search.vectors import Vectors
from tdir_core.archive.store import Store, unpack
from tdir_core.arrays import Floats


class Holdings:
    """The archive at one revision. Each part is read when it is first needed."""

    def __init__(self, store: Store, earlier: "Holdings | None" = None) -> None:
        self.store = store
        self.revision = store.revision()
        self.head = active_head(store)
        self._vectors: Vectors | None = None
        self._checked = False
        self._reading = threading.Lock()
        if earlier and earlier.head is self.head:
            self._vectors = earlier._vectors

    @cached_property
    def facts(self) -> Facts:
        return Facts.read(self.store)

    @property
    def vectors(self) -> Vectors:
        with self._reading:
            if self._vectors is None or not (self._checked or self._vectors.is_current(self.store)):
                self._vectors = Vectors.of(self.store.entries(), self.head)
            self._checked = True
            return self._vectors

    @cached_property
    def curves(self) -> Floats:
        """[photographs, Y], from the pixels alone; flat for one that has no estimate yet."""
        years = len(self.head.years)
        curves = np.full((len(self.facts.ids), years), 1 / years, np.float32)
        stored = self.store.db.execute(
            "SELECT photograph_id, curve FROM estimates WHERE length(curve) = ?", (2 * years,)
        ).fetchall()
        present, rows = self.facts.find([row[0] for row in stored])
        curves[rows] = unpack([row[1] for row in stored], years)[present]
        return curves
