"""An archive's folders and catalogues, as they are shown and asked after."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from tdir_core.archive.indexing.catalogue import HAS_ROW, remembered
from tdir_core.archive.indexing.folders import FOLDER_OF_PLACE, find_root, prefix_of
from tdir_core.archive.indexing.records import Listing
from tdir_core.archive.photographs import read_roots
from tdir_core.archive.previews import path_on_disk
from tdir_core.archive.store import Store, id_list
from tdir_core.sources.catalogues import Row
from tdir_core.sources.folders import readable_name

if TYPE_CHECKING:
    from tdir_core.archive.archive import Archive


@dataclass(frozen=True)
class CatalogueSource:
    id: int
    folder_id: int | None  # None if it gives only addresses
    location: Path | str  # a file or an address; empty for records of unknown origin
    columns: Mapping[str, str]  # the archivist's corrections: role -> column
    header: tuple[str, ...]
    photographs: int  # that it lists
    gone: bool


@dataclass(frozen=True)
class FolderSource:
    id: int
    path: Path
    years_from_names: bool
    left_out: bool  # removed, while the folder around it stays
    catalogues: tuple[CatalogueSource, ...]
    photographs: int  # not counting those of added folders inside it
    missing: int
    with_objects: int
    with_text_read: int
    backs: int  # among `photographs`


def catalogues(store: Store) -> list[CatalogueSource]:
    """The earliest first."""
    counted = store.db.execute(
        "SELECT catalogue_id, count(DISTINCT photograph_id) FROM listings "
        "JOIN places l ON l.id = place_id GROUP BY catalogue_id"
    )
    counts = dict(counted.fetchall())
    return [
        CatalogueSource(
            each.id,
            each.folder_id,
            each.location,
            each.columns,
            tuple(each.header),
            counts.get(each.id, 0),
            each.version() is None,
        )
        for each in remembered(store.db)
    ]


def added_folders(store: Store) -> list[FolderSource]:
    """Each before those inside it."""
    counted = store.db.execute(
        f"SELECT {FOLDER_OF_PLACE}, count(DISTINCT p.id), "
        "count(DISTINCT iif(p.missing, p.id, NULL)), "
        "count(DISTINCT iif(objects_sought, p.id, NULL)), "
        "count(DISTINCT iif(is_read, p.id, NULL)), count(DISTINCT iif(is_back, p.id, NULL)) "
        "FROM places l JOIN photographs p ON p.id = l.photograph_id "
        "LEFT JOIN records r ON r.photograph_id = p.id "
        "LEFT JOIN readings g ON g.photograph_id = p.id GROUP BY 1"
    )
    counts, listed = {row[0]: row[1:] for row in counted}, catalogues(store)
    rows = store.db.execute(
        "SELECT f.*, path FROM folders f JOIN roots r ON r.id = root_id ORDER BY root_id, prefix"
    )
    return [
        FolderSource(
            row["id"],
            Path(row["path"], row["prefix"]),
            bool(row["years_from_names"]),
            bool(row["left_out"]),
            tuple(each for each in listed if each.folder_id == row["id"]),
            *counts.get(row["id"], (0, 0, 0, 0, 0)),
        )
        for row in rows
    ]


def folder_around(store: Store, path: Path) -> FolderSource | None:
    """The added folder whose choices hold here: this one, wherever it was, or the nearest above.

    If it has no catalogue of its own, it comes with those of the nearest that has.
    """
    root = find_root(store, path)
    if root is None:
        return None
    (was,) = store.db.execute("SELECT path FROM roots WHERE id = ?", (root.id,)).fetchone()

    def now(file: Path | str) -> Path | str:
        inside = isinstance(file, Path) and file.is_relative_to(was)
        return root.path / Path(file).relative_to(was) if inside else file

    here = Path(was, prefix_of(path, root.path))
    around = [each for each in added_folders(store) if here.is_relative_to(each.path)]
    if not around:
        return None
    nearest = next((each.catalogues for each in reversed(around) if each.catalogues), ())
    moved = [replace(each, location=now(each.location)) for each in nearest]
    return replace(around[-1], path=Path(now(around[-1].path)), catalogues=tuple(moved))


def rows_in(store: Store, catalogue_id: int) -> dict[int, Row]:
    """Each photograph's row, as it was last read. `file` is the row's own name for it."""
    rows = store.db.execute(
        "SELECT photograph_id, named, said FROM listings JOIN places l ON l.id = place_id "
        f"WHERE catalogue_id = ? AND ({HAS_ROW} OR json_extract(said, '$.unclear') IS NULL) "
        "ORDER BY missing DESC, l.id DESC",
        (catalogue_id,),
    )
    return {each: replace(Listing.read(said).row, file=named) for each, named, said in rows}


def places_of(store: Store, photograph_id: int) -> list[str]:
    """The paths and addresses at which this photograph was last found."""
    rows = store.db.execute(
        "SELECT address, path, file, raw_file FROM places l LEFT JOIN roots r ON r.id = root_id "
        "WHERE photograph_id = ? AND NOT missing AND coalesce(address, path) NOTNULL ORDER BY l.id",
        (photograph_id,),
    )
    return [row[0] or readable_name(os.fspath(path_on_disk(*row[1:]))) for row in rows]


def count_removed(store: Store) -> int:
    """The photographs that editors removed, and that indexing leaves out."""
    return int(store.db.execute("SELECT count(*) FROM removed").fetchone()[0])


def catalogue_header(archive: Archive, photograph_ids: Iterable[int] | None = None) -> list[str]:
    """The columns of the catalogues that list these photographs, in order; for visitors, theirs."""
    listing = archive.store.db.execute(
        "SELECT DISTINCT catalogue_id FROM listings JOIN places l ON l.id = place_id "
        "WHERE photograph_id IN (SELECT value FROM json_each(?))",
        (id_list(photograph_ids or ()),),
    )
    ids, public = {row[0] for row in listing}, archive.public_fields
    headers = (each.header for each in remembered(archive.store.db) if each.id in ids or not ids)
    names = dict.fromkeys(name for header in headers for name in header)
    return [name for name in names if public is None or name in public]


def is_a_catalogue(archive: Archive, path: Path) -> bool:
    files = (each.location for each in remembered(archive.store.db))
    return any(isinstance(file, Path) and file.resolve() == path.resolve() for file in files)


def is_in_a_photo_folder(archive: Archive, path: Path) -> bool:
    return any(path.resolve().is_relative_to(root.resolve()) for root in read_roots(archive.store))
