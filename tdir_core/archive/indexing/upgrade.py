"""Sources for photographs that were stored without: in format 1, the demo or a published copy."""

import json
import sqlite3
from collections.abc import Mapping
from dataclasses import astuple

from tdir_core.archive.indexing.folders import FOLDER_OF_PLACE, folder_at
from tdir_core.archive.indexing.journal import dependents
from tdir_core.archive.indexing.records import Listing, describe, embedded_in, make_record
from tdir_core.archive.indexing.scan import pages
from tdir_core.archive.store import Store
from tdir_core.sources.catalogues import Row
from tdir_core.sources.dates import YearRange

# Made from the content, or from the listings: the photograph that stays has its own.
_NOT_JOINED = ("entries", "estimates", "layout", "copies", "compared", "records", "sides")


def from_format_1(db: sqlite3.Connection) -> None:
    """There, a root had one catalogue, kept in meta, and each file was a photograph of its own."""
    rows = db.execute("SELECT * FROM meta WHERE key LIKE 'catalogue%' OR key = 'address_givers'")
    meta = {key: json.loads(value) for key, value in rows.fetchall()}
    db.executemany("DELETE FROM meta WHERE key = ?", ((key,) for key in meta))
    last, givers = meta.pop("catalogue", {}), meta.pop("address_givers", [])
    folders = {
        f"catalogue:{root}": (root, folder_at(db, root, ""))
        for (root,) in db.execute("SELECT id FROM roots").fetchall()
    }
    catalogues: dict[int | None, int] = {}
    file_columns: dict[int, str] = {}
    for key, kept in meta.items():
        if key.endswith(":findings") or (key not in folders and key.partition(":")[2].isdecimal()):
            continue
        root, folder = folders.get(key, (None, None))
        named = (kept["years_from_names"], folder)
        db.execute("UPDATE folders SET years_from_names = ? WHERE id = ?", named)
        if kept["path"]:
            header = last["header"] if last.get("key") == key else []
            added = db.execute(
                "INSERT INTO catalogues (folder_id, path, columns, header) VALUES (?, ?, ?, ?)",
                (folder, kept["path"], json.dumps(kept["columns"]), json.dumps(header)),
            ).lastrowid
            assert added is not None
            file_columns[added] = meta.get(f"{key}:findings", {}).get("columns", {}).get("file", "")
            catalogues |= {root: added} if root else {}
            catalogues |= {None: added} if givers == [key] else {}
    _give_places(db, "earlier_photographs", catalogues, file_columns)
    join_identical(db)


def give_sources(store: Store) -> None:
    """Their records are put down to a catalogue that is gone, so that they stay as they are."""
    placeless = store.db.execute(
        "SELECT id FROM photographs p "
        "WHERE NOT EXISTS (SELECT 1 FROM places WHERE photograph_id = p.id)"
    ).fetchall()
    bare = "SELECT *, NULL AS modified_ns, NULL AS embedded, NULL AS former_file FROM photographs"
    catalogues: dict[int | None, int] = {}
    with store.transaction() as db:
        for some in store.in_turns([row[0] for row in placeless]):
            _give_places(db, f"({bare} WHERE id IN ({', '.join(map(str, some))}))", catalogues, {})


def join_identical(db: sqlite3.Connection) -> None:
    """The earliest photograph of a content gets the others' places, decisions, lists and marks."""
    twins = db.execute(
        "SELECT id, first FROM (SELECT id, min(id) OVER (PARTITION BY digest) AS first "
        "FROM photographs) WHERE id != first"
    ).fetchall()
    tables = dependents(db)
    for twin, first in twins:
        db.execute(
            "UPDATE photographs SET restricted = 1 "
            "WHERE id = ? AND (SELECT restricted FROM photographs WHERE id = ?) = 1",
            (first, twin),
        )
        for table, column in tables:
            if table not in _NOT_JOINED:
                joined = f"UPDATE OR IGNORE {table} SET {column} = ? WHERE {column} = ?"
                db.execute(joined, (first, twin))
            db.execute(f"DELETE FROM {table} WHERE {column} = ?", (twin,))
        db.execute("DELETE FROM photographs WHERE id = ?", (twin,))
        describe(db, first)


def _give_places(
    db: sqlite3.Connection,
    photographs: str,
    catalogues: dict[int | None, int],
    file_columns: Mapping[int, str],
) -> None:
    for page in pages(db, f"SELECT * FROM {photographs}"):
        for photograph in page:
            root = photograph["root_id"]
            folder = root and folder_at(db, root, "")
            place = db.execute(
                "INSERT INTO places VALUES (NULL, :id, :root_id, :file, :raw_file, "
                "iif(:root_id, NULL, :address), :modified_ns, :embedded, :missing)",
                dict(photograph),
            ).lastrowid
            listing = _listing_behind(db, photograph, place)
            if listing is None:
                continue
            if root not in catalogues:
                unknown = "INSERT INTO catalogues (folder_id, path) VALUES (?, '')"
                catalogues[root] = db.execute(unknown, (folder,)).lastrowid or 0
            cell = listing.row.fields.get(file_columns.get(catalogues[root], ""), "")
            named = cell.replace("\\", "/") or photograph["former_file"] or photograph["file"]
            db.execute(
                "INSERT INTO listings VALUES (NULL, ?, ?, ?, ?)",
                (place, catalogues[root], named, listing.stored()),
            )


def _listing_behind(
    db: sqlite3.Connection, photograph: sqlite3.Row, place: int | None
) -> Listing | None:
    """What a catalogue must have said; None if the file alone explains the record."""
    record = db.execute(
        "SELECT r.*, f.years_from_names FROM places l JOIN records r USING (photograph_id) "
        f"LEFT JOIN folders f ON f.id = {FOLDER_OF_PLACE} WHERE l.id = ?",
        (place,),
    ).fetchone()
    if record is None:
        return None
    name = photograph["file"] if record["years_from_names"] else ""
    alone = make_record(None, embedded_in([photograph["embedded"]]), name)
    if astuple(alone) == tuple(record[column] for column in vars(alone)):
        return None
    source, years = record["date_source"], None
    own_date = (source, record["date_text"]) == (alone.date_source, alone.date_text)
    if source and not own_date:
        years = YearRange(record["year_from"], record["year_to"], bool(record["approximate"]))
    accepted = bool(years) and source == "accepted_estimate"
    texts = ("title", "creator", "collection", "institution", "rights", "record_url")
    row = Row(
        0,
        **{column: record[column] for column in texts},
        address=photograph["address"] or "",
        date="" if own_date else record["date_text"],
        years=None if accepted else years,
        estimate=years if accepted else None,
        estimate_accepted=accepted,
        restricted=bool(record["restricted"]),
        fields=json.loads(record["fields"]),
    )
    return Listing(row, record["item"], bool(record["is_back"]))
