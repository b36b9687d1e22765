"""Which photographs have changed, so that a commit does not make a server read them all again."""

from dataclasses import dataclass

import numpy as np

from tdir_core.archive.store import Store
from tdir_core.arrays import Ints

_WATCHED = {
    "photographs": "id",
    "records": "photograph_id",
    "estimates": "photograph_id",
    "decisions": "photograph_id",
}
_EVENTS = {"INSERT": "new", "UPDATE": "new", "DELETE": "old"}


@dataclass(frozen=True)
class Changes:
    stamp: int | None  # how far the journal goes; None where none is kept
    photograph_ids: Ints | None  # None for "any of them"


def start_journal(store: Store) -> None:
    """Triggers keep it, so no writer can forget to. It holds a row a photograph at most."""
    if _is_kept(store):
        return
    with store.transaction() as db:
        db.execute(
            "CREATE TABLE changes "
            "(stamp INTEGER PRIMARY KEY AUTOINCREMENT, photograph_id INTEGER NOT NULL UNIQUE)"
        )
        for table, column in _WATCHED.items():
            for event, row in _EVENTS.items():
                # Not INSERT OR REPLACE: the outer statement's conflict rule would override it.
                db.execute(
                    f"CREATE TRIGGER changes_{table}_{event.lower()} AFTER {event} ON {table} "
                    f"BEGIN DELETE FROM changes WHERE photograph_id = {row}.{column}; "
                    f"INSERT INTO changes (photograph_id) VALUES ({row}.{column}); END"
                )


def changes_since(store: Store, stamp: int | None) -> Changes:
    """Ask this before reading the photographs: what changes meanwhile is then reported again."""
    if not _is_kept(store):
        return Changes(None, None)
    (latest,) = store.db.execute("SELECT coalesce(max(stamp), 0) FROM changes").fetchone()
    if stamp is None:
        return Changes(latest, None)
    rows = store.db.execute("SELECT photograph_id FROM changes WHERE stamp > ?", (stamp,))
    return Changes(latest, np.array([row[0] for row in rows], np.int64))


def _is_kept(store: Store) -> bool:
    return bool(store.db.execute("SELECT 1 FROM sqlite_master WHERE name = 'changes'").fetchone())
