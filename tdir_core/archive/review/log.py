"""Reading the decisions back: one photograph's history, and the latest acts in the archive."""

import sqlite3
from dataclasses import dataclass

from tdir_core.archive.review.decisions import Kind
from tdir_core.archive.review.proposals import Proposal
from tdir_core.archive.store import Store


@dataclass(frozen=True)
class Decision:
    batch: int
    photograph_id: int
    kind: Kind
    date_text: str
    year_from: int | None
    year_to: int | None
    made_by: str
    made_at: str  # ISO 8601, in UTC
    reason: str
    proposal: Proposal | None  # what the model said at the time
    undone_at: str | None


@dataclass(frozen=True)
class Act:
    """The decisions that were made together, shown by one of them: one that stands, if any does."""

    decision: Decision
    count: int
    standing: int


def history(store: Store, photograph_id: int) -> list[Decision]:
    """The latest first, with those that were undone."""
    rows = store.db.execute(
        "SELECT * FROM decisions WHERE photograph_id = ? ORDER BY id DESC", (photograph_id,)
    )
    return [_decision(row) for row in rows]


def latest_acts(store: Store, limit: int = 50, offset: int = 0) -> list[Act]:
    # Beside one max(), SQLite takes the other columns from the row that holds the maximum.
    rows = store.db.execute(
        "SELECT d.*, max(2 * (undone_at IS NULL) + (is_back IS NOT 1)), count(*) AS count, "
        "       sum(undone_at IS NULL) AS standing "
        "FROM decisions d LEFT JOIN records USING (photograph_id) "
        "GROUP BY batch ORDER BY batch DESC LIMIT ? OFFSET ?",
        (limit, offset),
    )
    return [Act(_decision(row), row["count"], row["standing"]) for row in rows]


def _decision(row: sqlite3.Row) -> Decision:
    proposed = [row[f"proposed_{name}"] for name in ("year", "low", "high", "by")]
    stored = {name: row[name] for name in Decision.__annotations__ if name != "proposal"}
    return Decision(**stored, proposal=Proposal(*proposed) if row["proposed_by"] else None)
