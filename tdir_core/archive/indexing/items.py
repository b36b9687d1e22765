"""Tell which scans show one item, and which of them is its back."""

import re
from collections import defaultdict
from collections.abc import Mapping

from tdir_core.archive.indexing.records import Listing
from tdir_core.sources.catalogues import Row

_BACK = (
    "back|reverse|verso|vers|r(?:ü|ue)ckseite|achterkant|achterzijde|dos|revers|reverso|dorso"
    "|retro|baksida"
)
_BACK_NAME = re.compile(rf"(?i)[\W_\d](?:{_BACK})(?:\.\w+)?$")
_BACK_CELL = re.compile(rf"(?i){_BACK}|v")
_SIDE_COLUMN = re.compile(r"(?i)side|seite|zijde|face|côté|cara|lado|lato|sida|recto.?verso")


def list_items(rows: Mapping[str, Row], backs: frozenset[str]) -> dict[str, Listing]:
    """Scans are one item if they share a row or a record's id. `rows` is by file or address.

    A name alone makes a back only within an item: "house back.jpg" may show the back of a house.
    """
    scans = defaultdict(list)
    for name, row in rows.items():
        scans[row.collection, row.record_id or row.number].append(name)
    listings = {}
    for names in scans.values():
        item = min(names) if len(names) > 1 else None
        for name in names:
            named = name in backs or bool(item and _BACK_NAME.search(name))
            listings[name] = Listing(rows[name], item, named or _says_back(rows[name]))
    return listings


def _says_back(row: Row) -> bool:
    return any(
        _SIDE_COLUMN.fullmatch(column) and _BACK_CELL.fullmatch(cell.strip())
        for column, cell in row.fields.items()
    )
