"""The archivist's own mark that keeps a photograph from visitors, beside the catalogue's."""

from collections.abc import Iterable

from tdir_core.archive.selection import require_photographs
from tdir_core.archive.store import Store, id_list


def restrict(store: Store, photograph_ids: Iterable[int], restricted: bool = True) -> list[int]:
    """Set or lift the mark; the catalogue's stays. Returns the ids of all that it concerns.

    The other scans of a record and identical files go along, as they would give the picture away.
    """
    with store.transaction() as db:
        rows = db.execute(
            "WITH chosen AS (SELECT value FROM json_each(?)) "
            "SELECT id FROM photographs "
            "WHERE digest IN (SELECT digest FROM photographs WHERE id IN chosen) "
            "UNION SELECT photograph_id FROM records "
            "WHERE item IN (SELECT item FROM records WHERE photograph_id IN chosen)",
            (id_list(require_photographs(store, photograph_ids)),),
        )
        ids = [row[0] for row in rows]
        db.execute(
            "UPDATE photographs SET restricted = ? WHERE id IN (SELECT value FROM json_each(?))",
            (restricted, id_list(ids)),
        )
    return ids


def restricted_by_catalogue(store: Store, photograph_id: int) -> bool:
    found = store.db.execute(
        "SELECT 1 FROM records WHERE photograph_id = ? AND restricted", (photograph_id,)
    )
    return found.fetchone() is not None


def restricted_photographs(store: Store) -> list[int]:
    """The ids of all that visitors cannot see, by either mark."""
    rows = store.db.execute(
        "SELECT id FROM photographs p LEFT JOIN records r ON r.photograph_id = p.id "
        "WHERE p.restricted OR r.restricted ORDER BY file"
    )
    return [row[0] for row in rows]
