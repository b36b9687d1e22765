"""What waits for an archivist, the undated and the dates to doubt, in the best order."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations, compress
from typing import TYPE_CHECKING, Literal

import numpy as np

from tdir_core.archive.chances import NEAR_YEARS, widest_years
from tdir_core.archive.likeness import copy_groups
from tdir_core.archive.photographs import EVERYTHING, Scope
from tdir_core.archive.review.decisions import Decision, history
from tdir_core.archive.store import Store
from tdir_core.archive.tables import PhotographTable
from tdir_core.archive.text.lines import all_written_dates
from tdir_core.archive.text.pairing import offered_pairs
from tdir_core.arrays import Ints, Mask

if TYPE_CHECKING:
    from tdir_core.archive.archive import Archive

Queue = Literal["review", "rejected", "doubts"]

UNLIKELY = 0.05

_CONFLICTS = """
    SELECT photograph_id, r.date_text, batch FROM conflicts c JOIN records r USING (photograph_id)
    JOIN decisions d USING (photograph_id) WHERE d.id = decision_id AND d.id = (
        SELECT max(id) FROM decisions
        WHERE photograph_id = c.photograph_id AND undone_at IS NULL AND kind != 'described'
    )
"""


def read_queue(archive: Archive, queue: Queue = "review", scope: Scope = EVERYTHING) -> list[int]:
    """Photograph ids.

    `review` holds the undated: those with a date written on them, then scans that look like backs,
    then the narrowest range first. `rejected` holds those of them whose proposal was turned down,
    and `doubts` the dates to doubt, the least likely first.
    """
    if queue != "review" or scope.folder:  # doubts, and the names of folders, are not public
        archive._check_editor()
    if queue == "doubts":
        return [doubt.photograph_id for doubt in dates_to_doubt(archive, scope)]
    facts = archive.facts
    proposed = facts.rejected if queue == "rejected" else ~np.isnan(facts.year)
    waiting = proposed & ~facts.known & ~facts.accepted & archive.visible(facts)
    _, rows = facts.find(_within(archive.store, scope))
    rows = rows[waiting[rows]]
    written = facts.among(all_written_dates(archive))
    backs = facts.among(offered_pairs(archive.store) if archive.public_fields is None else ())
    keys = (facts.year_to - facts.year_from, ~backs, ~written)
    ids: list[int] = facts.ids[rows[np.lexsort([key[rows] for key in keys])]].tolist()
    return ids


@dataclass(frozen=True)
class Doubt:
    photograph_id: int
    chance: float  # that the model gives to the date or the `NEAR_YEARS` on either side
    copy_id: int | None = None  # a copy of the picture whose date cannot also be right


def dates_to_doubt(archive: Archive, scope: Scope = EVERYTHING) -> list[Doubt]:
    """First what a decision, the writing or a copy's date contradicts; then the least likely."""
    facts, chances = archive.facts, archive.holdings.chances
    judged = np.flatnonzero(~np.isnan(chances.chance))
    dated = facts.take(np.flatnonzero(facts.known & archive.visible(facts) & facts.among(judged)))
    chance, settled = chances.chance[dated.ids], chances.settled[dated.ids]
    first, last = widest_years(dated.year_from, dated.year_to, dated.approximate)

    conflicts = dated.among(row[0] for row in archive.store.db.execute(_CONFLICTS))
    contradicted = _contradicted_in_writing(archive, dated, first, last) & ~settled
    gaps, copy_ids = np.zeros(len(chance)), np.zeros(len(chance), np.int64)
    for pair in _pairs_of_copies(archive.store, dated, first, last).tolist():
        suspect, copy = sorted(pair, key=lambda row: (settled[row], chance[row]))
        gap = max(first[suspect] - last[copy], first[copy] - last[suspect])
        if gap > gaps[suspect] and not settled[suspect]:
            gaps[suspect], copy_ids[suspect] = gap, dated.ids[copy]

    doubted = conflicts | contradicted | (gaps > 0) | ((chance < UNLIKELY) & ~settled)
    if scope != EVERYTHING:
        doubted &= dated.among(_within(archive.store, scope))
    order = np.lexsort((chance, gaps <= NEAR_YEARS, ~contradicted, ~conflicts))
    found = (column[order[doubted[order]]].tolist() for column in (dated.ids, chance, copy_ids))
    return [Doubt(each, likely, copy or None) for each, likely, copy in zip(*found, strict=True)]


def read_conflict(store: Store, photograph_id: int) -> tuple[str, Decision] | None:
    """The date that a catalogue or a file gave after a decision and against it, and that one."""
    row = store.db.execute(f"{_CONFLICTS} AND photograph_id = ?", (photograph_id,)).fetchone()
    if row is None:
        return None
    made = history(store, photograph_id)
    return row["date_text"], next(each for each in made if each.batch == row["batch"])


def _within(store: Store, scope: Scope) -> list[int]:
    """By file name."""
    within, parameters = scope.condition()
    rows = store.db.execute(
        "SELECT id FROM photographs p LEFT JOIN records r ON photograph_id = id "
        f"WHERE {within} ORDER BY file",
        parameters,
    )
    return [row[0] for row in rows]


def _contradicted_in_writing(
    archive: Archive, dated: PhotographTable, first: Ints, last: Ints
) -> Mask:
    written, contradicted = all_written_dates(archive), np.zeros(len(first), bool)
    present, rows = dated.find(list(written))
    years = zip(
        compress(written.values(), present), first[rows].tolist(), last[rows].tolist(), strict=True
    )
    contradicted[rows] = [not date.meets(*ends) for date, *ends in years]
    return contradicted


def _pairs_of_copies(store: Store, dated: PhotographTable, first: Ints, last: Ints) -> Ints:
    """[n, 2]: rows of copies whose dates cannot both be right."""
    pairs = [pair for group in copy_groups(store) for pair in combinations(group, 2)]
    ids = np.array(pairs, np.int64).reshape(-1, 2)
    rows = dated.rows_of(ids[np.isin(ids, dated.ids).all(axis=1)])
    return rows[first[rows].max(axis=1) > last[rows].min(axis=1)]
