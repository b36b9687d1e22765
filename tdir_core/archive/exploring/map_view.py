"""The stored map as one reader may see it, ready to be zoomed, lassoed and searched."""

from functools import cached_property

import numpy as np

from tdir_core.archive.estimates.tables import PhotographTable
from tdir_core.archive.exploring.map_drawing import (
    PLANE,
    Anchors,
    gather,
    map_vectors,
    read_anchors,
    read_layout,
)
from tdir_core.archive.store.database import Store
from tdir_core.arrays import Floats, Ints, Mask
from tdir_core.timeline.bezier import bezier_curve

PERIOD = 5
_FEWEST_IN_PERIOD = 3
_FEWEST_PERIODS = 3


class MapView:
    """A row for each placed photograph among the `shown` of `table`, in the order of their ids.

    Nothing here, not even the path of the years, draws on a photograph that is not shown.
    """

    def __init__(self, store: Store, table: PhotographTable, shown: Mask) -> None:
        self._store = store
        self.table = table
        ids, places = read_layout(store)
        kept = np.isin(ids, table.ids[shown])
        self.ids, self.places = ids[kept], places[kept]
        rows = table.rows_of(self.ids)
        self.years, self.known = table.year[rows], table.known[rows]
        used, self.collection = np.unique(table.collection[rows], return_inverse=True)
        self.collections = [table.collections[each] for each in used]
        # One fixed order of precedence, so that zooming in adds points and removes none.
        self._precedence = np.random.default_rng(0).permutation(len(self.ids))

    def within(self, corners: Floats | None) -> Ints:
        """The rows in the rectangle of these `corners` [2, 2]. The first few are a sample."""
        if corners is None:
            return self._precedence
        points = self.places[self._precedence, PLANE]
        inside = (points >= corners.min(axis=0)) & (points <= corners.max(axis=0))
        return self._precedence[inside.all(axis=1)]

    def enclosed(self, outline: Floats) -> Ints:
        """The rows inside a closed `outline` [k, 2] by the even-odd rule, earliest first."""
        rows = self.within(np.stack([outline.min(axis=0), outline.max(axis=0)]))
        x, y = self.places[rows, PLANE].T
        inside = np.zeros(len(rows), bool)
        for (x0, y0), (x1, y1) in zip(outline, np.roll(outline, 1, axis=0), strict=True):
            if y0 != y1:
                inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
        return self.by_date(rows[inside])

    def by_date(self, rows: Ints) -> Ints:
        return rows[np.lexsort((rows, self.years[rows]))]

    def rows_of(self, photograph_ids: list[int]) -> Ints:
        """The rows of those that are on the map, in the order given."""
        ids = np.array(photograph_ids, np.int64)
        return np.searchsorted(self.ids, ids[np.isin(ids, self.ids)])

    def place_picture(self, features: Floats, year: float) -> Floats:
        """Where a picture with these features [d] and this estimated year belongs, [5]."""
        return self._anchors.place(map_vectors(features[None], np.array([year])))[0]

    def place_search(self, rows: Ints) -> Floats:
        """Where a search belongs, [5]: among its results `rows`, and most near the best."""
        return gather(self.places[rows][None], 1 / np.arange(2, len(rows) + 2)[None])[0]

    @cached_property
    def year_path(self) -> tuple[Floats, Floats]:
        """The period proxies' path: years [k] and their places [k, 5]; empty if periods are few.

        Each proxy stands amid the photographs that it claims, that is, those estimated to be of
        its period. A Bézier curve smooths the path, as it does the years of the text timeline.
        """
        estimates = dict(self._store.db.execute("SELECT photograph_id, year FROM estimates"))
        periods = np.array([estimates.get(each, np.nan) for each in self.ids.tolist()]) // PERIOD
        found, counts = np.unique(periods[~np.isnan(periods)], return_counts=True)
        stops = [
            [(period + 0.5) * PERIOD, *np.median(self.places[periods == period], axis=0)]
            for period in found[counts >= _FEWEST_IN_PERIOD]
        ]
        path = (
            bezier_curve(np.array(stops), 200)
            if len(stops) >= _FEWEST_PERIODS
            else np.empty((0, 6))
        )
        return path[:, 0], path[:, 1:]

    @cached_property
    def telling_objects(self) -> tuple[Ints, list[str]]:
        """Each photograph's most telling kind of object [n], as places in a list of names.

        That is the kind most frequent in it for its rarity in the archive; else nearly every
        photograph would be a "person". The first name, "", stands for none.
        """
        found = self._store.db.execute(
            "SELECT photograph_id, category, count(*) FROM entries "
            "WHERE category IS NOT NULL GROUP BY photograph_id, category"
        ).fetchall()
        owners, categories, counts = (np.array([row[i] for row in found]) for i in range(3))
        shown = np.isin(owners, self.ids)
        names, kinds, spread = np.unique(categories[shown], return_inverse=True, return_counts=True)
        weights = np.sqrt(counts[shown]) * np.log1p(len(self.ids) / spread[kinds])
        order = np.argsort(-weights, kind="stable")
        with_objects, best = np.unique(owners[shown][order], return_index=True)
        telling = np.zeros(len(self.ids), np.int64)
        telling[np.searchsorted(self.ids, with_objects)] = kinds[order][best] + 1
        return telling, ["", *names.tolist()]

    @cached_property
    def _anchors(self) -> Anchors:
        return read_anchors(self._store, self.ids, self.places)
