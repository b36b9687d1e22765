"""The catalogue's columns, and which of them hold what an archivist can describe."""

import re
from collections.abc import Iterable
from functools import lru_cache

from tdir_core.archive.store.database import Store
from tdir_core.archive.store.values import id_list

# These have no place of their own in a record. Each is whichever column has one of its names.
_COLUMN_NAMES = {
    "description": "description|scope ?and ?content|beschreibung|beschrijving|omschrijving"
    "|descripción|descripció|descrizione|beskrivning",
    "place": "place|places|location|spatial|place ?access ?points|ort|lieu|plaats|locatie|lugar"
    "|lloc|luogo|plats",
    "keywords": "keywords?|subjects?|tags|subject ?access ?points|schlagwörter|mots.clés"
    "|trefwoorden|palabras clave|paraules clau|parole chiave|nyckelord",
    "series": "series",
}
DESCRIPTIVE = ("title", "creator", "rights", *_COLUMN_NAMES)

_SAMPLED_RECORDS = 5_000


def columns_of(store: Store) -> list[str]:
    """The catalogue's columns in their order, from an even sample where it is very long."""
    last = store.db.execute("SELECT coalesce(max(photograph_id), 0) FROM records").fetchone()[0]
    rows = store.db.execute(
        "SELECT key FROM described_records, json_each(fields) "
        "WHERE photograph_id IN (SELECT value FROM json_each(?))",
        (id_list(range(1, last + 1, last // _SAMPLED_RECORDS + 1)),),
    )
    return list(dict.fromkeys(row[0] for row in rows))


def column_for(name: str, columns: Iterable[str]) -> str:
    """The column that holds the description, place, keywords or series; else a new one's name."""
    return next((column for column in columns if _held_in(column) == name), name.capitalize())


@lru_cache(4096)
def _held_in(column: str) -> str | None:
    bare = re.split("[:/#]", column)[-1].strip()  # without a prefix such as `dcterms:`
    matching = (name for name, names in _COLUMN_NAMES.items() if re.fullmatch(names, bare, re.I))
    return next(matching, None)


def edited_field(key: str) -> str:
    """Which of `DESCRIPTIVE` a key of the view `edits` stands for."""
    return _held_in(key) or key
