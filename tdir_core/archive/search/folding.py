"""Showing a picture once among results, however often the archive has it."""

from dataclasses import replace

from tdir_core.archive.copies.likeness import copies_of
from tdir_core.archive.search.query import Match
from tdir_core.archive.store.database import Store


def fold_copies(store: Store, matches: list[Match]) -> list[Match]:
    """Keep the first of each picture and of each record, and list the others on it."""
    copies = copies_of(store, [match.photograph.id for match in matches])
    folded: list[Match] = []
    places: dict[int | str, int] = {}  # by a picture's lowest id, and by a record's item
    for match in matches:
        photograph = match.photograph
        picture = min([photograph.id, *copies.get(photograph.id, [])])
        keys: list[int | str] = [picture, photograph.item] if photograph.item else [picture]
        if (place := next((places[key] for key in keys if key in places), None)) is None:
            places.update(dict.fromkeys(keys, len(folded)))
            folded.append(match)
        else:
            folded[place] = replace(folded[place], copies=(*folded[place].copies, photograph.id))
    return folded
