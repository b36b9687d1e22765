"""How well an archive's head does on that archive, by dates that it did not learn from."""

from dataclasses import dataclass

import numpy as np

from tdir_core.archive.estimates.curves import unpack_curves
from tdir_core.archive.estimates.tables import PhotographTable
from tdir_core.archive.learning.learning import Learned, read_learned
from tdir_core.archive.learning.samples import read_samples
from tdir_core.archive.search.searcher import Searcher
from tdir_core.archive.store.values import id_list
from tdir_core.arrays import Floats, Ints, Mask, evenly
from tdir_core.model.correction import FEWEST_TO_JUDGE
from tdir_core.model.object_dates import CategoryDatingScore, score_categories
from tdir_core.model.ranges import year_and_range
from tdir_core.model.samples import CLOSE_YEARS

FEWEST_DATED = FEWEST_TO_JUDGE  # as for learning, so that a user is told one number
_MOST_DATED = 20_000
_MOST_WITH_OBJECTS = 3000


@dataclass(frozen=True)
class HeldOut:
    """Closely dated photographs, and what a model that had not seen their dates made of them."""

    true_years: Ints  # [n]
    curves: Floats  # [n, Y]
    years: Ints  # [Y]
    learned: Learned | None = None  # says what to expect on the undated, which may be worse

    @property
    def errors(self) -> Ints:
        return np.abs(year_and_range(self.curves, self.years)[0] - self.true_years)

    @property
    def guessing_error(self) -> float:
        """The mean error of always answering with the archive's median year."""
        return float(np.abs(self.true_years - np.median(self.true_years)).mean())

    def coverage(self, promised: float) -> float:
        """How often a range that promises this much holds the true year."""
        _, low, high = year_and_range(self.curves, self.years, promised)
        return float(((low <= self.true_years) & (self.true_years <= high)).mean())


class Diagnostics:
    """Only the photographs that its user may see are counted."""

    def __init__(self, searcher: Searcher) -> None:
        self.searcher, self.store = searcher, searcher.store

    def held_out(self) -> HeldOut | None:
        """None if too few photographs can be checked."""
        store, head, table = self.store, self.searcher.head, self.searcher.table
        # Only a photograph that the head trained on has a curve of the first kind.
        rows = store.db.execute(
            "SELECT photograph_id, coalesce(held_out_curve, curve) FROM estimates "
            "WHERE photograph_id IN (SELECT value FROM json_each(?))",
            (id_list(_closely_dated(table, self.searcher.in_results(table))),),
        ).fetchall()
        if len(rows) < FEWEST_DATED:
            return None
        true_years = table.year[table.rows_of([row[0] for row in rows])].astype(np.int64)
        return HeldOut(
            true_years,
            unpack_curves([row[1] for row in rows], head.calendar),
            head.years,
            read_learned(store),
        )

    def category_scores(self) -> list[CategoryDatingScore]:
        """The categories with enough dated objects to judge, the most telling first."""
        table = self.searcher.table
        shown = self.searcher.in_results(table)
        samples = read_samples(self.store, _MOST_WITH_OBJECTS)
        return score_categories(samples.subset(np.isin(samples.ids, table.ids[shown])))


def _closely_dated(table: PhotographTable, shown: Mask) -> Ints:
    close = table.known & (table.year_to - table.year_from <= CLOSE_YEARS)
    return evenly(table.ids[shown & close], _MOST_DATED)
