"""List what is there now, and pair it with what the archive knows.

The list is the temporary table `found`, so that memory stays flat and pairing is a few joins.
A row's `fate` is one of:

    unchanged   same name, size and time
    touched     same name and content
    moved       same content as a photograph that is no longer where it was
    copy        same content as a photograph that still is
    NULL        to be encoded

`photograph_id` is whom the file continues, if anybody: a file that is edited keeps its id.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from tdir_core.archive.indexing.roots import Root
from tdir_core.archive.store import DATABASE, Store
from tdir_core.progress import Progress
from tdir_core.sources.folders import Skipped, readable_name, walk_pictures

TO_ENCODE = "fate IS NULL"
RECOGNISED = "fate IN ('touched', 'moved', 'copy')"
_PAGE = 2000


def begin_survey(store: Store) -> None:
    store.db.executescript("""
        DROP TABLE IF EXISTS temp.found;
        CREATE TEMP TABLE found (
            id INTEGER PRIMARY KEY, file TEXT, raw_file BLOB, size INTEGER, modified_ns INTEGER,
            sidecar BLOB, sidecar_ns INTEGER, address TEXT,
            digest TEXT, photograph_id INTEGER, fate TEXT
        );
    """)


def survey_folder(store: Store, root: Root, progress: Progress) -> list[Skipped]:
    """Fill `found`, and return what could not even be listed."""
    skipped: list[Skipped] = []
    rows, count = _file_rows(root, skipped), 0
    with store.snapshot() as db:
        while page := list(islice(rows, _PAGE)):
            db.executemany(
                "INSERT INTO found (file, raw_file, size, modified_ns, sidecar, sidecar_ns) "
                "VALUES (?, ?, ?, ?, ?, ?)",
                page,
            )
            count += len(page)
            progress("Finding photographs", count, 0)
        db.execute(
            """UPDATE found SET (photograph_id, fate) = (
                SELECT min(p.id), iif(min(p.id), 'unchanged', NULL) FROM photographs p
                WHERE p.file = found.file AND p.root_id = ? AND p.raw_file IS found.raw_file
                  AND p.size = found.size AND p.modified_ns = found.modified_ns
                  AND coalesce(json_extract(p.embedded, '$.sidecar_ns'), 0) = found.sidecar_ns
            )""",
            (root.id,),
        )
    return skipped


def survey_addresses(store: Store, names: Iterable[tuple[str, str]]) -> None:
    """Add (address, name) pairs. A known address is trusted to give what it gave before."""
    with store.snapshot() as db:
        db.executemany("INSERT INTO found (address, file) VALUES (?, ?)", names)
        db.execute("CREATE INDEX temp.found_by_address ON found (address)")
        db.execute("""
            UPDATE found SET photograph_id = p.id, fate = 'unchanged'
            FROM photographs p WHERE p.root_id IS NULL AND p.address = found.address
        """)


def count_found(store: Store, condition: str = "1") -> int:
    return int(store.db.execute(f"SELECT count(*) FROM found WHERE {condition}").fetchone()[0])


def pages(
    store: Store, table: str, condition: str, *parameters: Any, size: int = _PAGE
) -> Iterator[list[sqlite3.Row]]:
    """Rows by id, with no cursor left open between pages, so that the caller may commit."""
    last = 0
    query = f"SELECT * FROM {table} WHERE ({condition}) AND id > ? ORDER BY id LIMIT {size}"
    while page := store.db.execute(query, (*parameters, last)).fetchall():
        yield page
        last = page[-1]["id"]


def _file_rows(root: Root, skipped: list[Skipped]) -> Iterator[tuple[Any, ...]]:
    for found in walk_pictures(root.path, stop_at=DATABASE):
        if isinstance(found, Skipped):
            skipped.append(found)
            continue
        path, size, modified_ns, sidecar, sidecar_ns = found
        file = readable_name(path)
        raw_file = None if file == path else os.fsencode(path)
        # Some drives report the year 1601, which in nanoseconds is more than SQLite holds.
        times = modified_ns % 2**63, sidecar_ns % 2**63
        yield file, raw_file, size, times[0], sidecar and os.fsencode(sidecar), times[1]
