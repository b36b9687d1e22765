"""The photographs that an archivist means: some by id, or a whole folder or series."""

from collections.abc import Iterable
from dataclasses import dataclass

from tdir_core.archive.store import Store, id_list
from tdir_core.errors import NotFound


@dataclass(frozen=True)
class Scope:
    """A folder with all that is below it, a series (the catalogue's collection), or everything."""

    folder: str = ""
    collection: str = ""

    def condition(self) -> tuple[str, dict[str, str]]:
        """SQL on `photographs p` and `records r`, with its named parameters."""
        return (
            "(:folder = '' OR instr(p.file, :folder || '/') = 1) "
            "AND (:collection = '' OR r.collection = :collection)",
            {"folder": self.folder.strip("/"), "collection": self.collection},
        )


EVERYTHING = Scope()


def read_folders(store: Store) -> list[str]:
    """Every folder at any depth, each before those below it."""
    # Trimming every character but the slash leaves a path's folder.
    rows = store.db.execute(
        "SELECT DISTINCT rtrim(file, replace(file, '/', '')) FROM photographs "
        "WHERE root_id IS NOT NULL"
    )
    paths = [row[0].split("/") for row in rows]
    folders = {"/".join(parts[:depth]) for parts in paths for depth in range(1, len(parts))}
    return sorted(folders, key=lambda folder: folder.casefold().split("/"))


def require_photographs(store: Store, photograph_ids: Iterable[int]) -> list[int]:
    """These ids in their order, each once. Every one must be in the archive."""
    ids = list(dict.fromkeys(int(each) for each in photograph_ids))
    absent = store.db.execute(
        "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT id FROM photographs)",
        (id_list(ids),),
    ).fetchone()
    if absent:
        raise NotFound(f"This archive has no photograph {absent[0]}. Nothing was changed.")
    return ids
