"""A photograph as it is shown: its file, its record and the date that stands."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from tdir_core.archive.store import Store, id_list
from tdir_core.vision.detector import Box

ESTIMATED_SOURCES = ("estimate", "accepted_estimate")


@dataclass(frozen=True)
class Photograph:
    """`year_from` to `year_to` is the known date if there is one, else the 80% range.

    `date_source` is archivist, catalogue, embedded, filename, accepted_estimate or estimate.
    `date_text` is what a person wrote, kept even where it is unreadable or open at one end.
    """

    id: int
    file: str
    width: int
    height: int
    year: int | None = None
    year_from: int | None = None
    year_to: int | None = None
    approximate: bool = False
    date_source: str = "estimate"
    date_text: str = ""
    head: str | None = None  # the model behind an estimate
    title: str = ""
    creator: str = ""
    collection: str = ""
    institution: str = ""
    rights: str = ""
    record_url: str = ""
    address: str | None = None
    item: str | None = None
    is_back: bool = False
    restricted: bool = False
    damaged: bool = False
    missing: bool = False
    fields: Mapping[str, str] = field(default_factory=dict)

    @property
    def estimated(self) -> bool:
        return self.date_source in ESTIMATED_SOURCES


@dataclass(frozen=True)
class FoundObject:
    id: int
    category: str
    confidence: float
    box: Box


_SELECT = """
    SELECT p.id, file, width, height, year, d.year_from, d.year_to, d.approximate, d.date_source,
           d.date_text, head, title, creator, collection, institution, rights, record_url, address,
           item, is_back, p.restricted OR r.restricted AS restricted, damaged, missing, fields
    FROM photographs p
    JOIN dates d ON d.photograph_id = p.id
    LEFT JOIN records r ON r.photograph_id = p.id
"""
_FLAGS = ("approximate", "is_back", "restricted", "damaged", "missing")


def read_photographs(store: Store, ids: Iterable[int] | None = None) -> list[Photograph]:
    """These photographs in the order given, less any that are gone; or all, by file name."""
    if ids is None:
        return [_photograph(row) for row in store.db.execute(f"{_SELECT} ORDER BY file")]
    ids = [int(each) for each in ids]
    rows = store.db.execute(
        f"{_SELECT} WHERE p.id IN (SELECT value FROM json_each(?))", (id_list(ids),)
    )
    found = {row["id"]: _photograph(row) for row in rows}
    return [found[each] for each in ids if each in found]


def read_objects(store: Store, photograph_id: int) -> list[FoundObject]:
    """The objects found in a photograph, the most certain first."""
    return [found for _, found in _objects(store, "photograph_id = ?", photograph_id)]


def read_matched_objects(store: Store, entry_ids: Iterable[int]) -> dict[int, FoundObject]:
    """Those of these entries that are objects, by their photographs' ids."""
    return dict(_objects(store, "id IN (SELECT value FROM json_each(?))", id_list(entry_ids)))


def _objects(store: Store, condition: str, parameter: int | str) -> list[tuple[int, FoundObject]]:
    rows = store.db.execute(
        "SELECT photograph_id, id, category, confidence, box_left, box_top, box_right, box_bottom "
        f"FROM entries WHERE {condition} AND category IS NOT NULL ORDER BY confidence DESC",
        (parameter,),
    )
    return [(row[0], FoundObject(row[1], row[2], row[3], Box(*row[4:]))) for row in rows]


def _photograph(row: sqlite3.Row) -> Photograph:
    values = {name: value for name, value in dict(row).items() if value is not None}
    values.update({flag: bool(row[flag]) for flag in _FLAGS})
    values["fields"] = json.loads(row["fields"] or "{}")
    return Photograph(**values)
