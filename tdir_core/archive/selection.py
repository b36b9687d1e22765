"""The photographs that an archivist means: some by id, or a whole folder or series."""

from collections import Counter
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


def read_folders(store: Store) -> dict[str, int]:
    """Every folder at any depth, by name, with the number of photographs in and below it."""
    counts: Counter[str] = Counter()
    # Trimming every character but the slash leaves a path's folder.
    rows = store.db.execute(
        "SELECT rtrim(file, replace(file, '/', '')), count(*) FROM photographs "
        "WHERE root_id IS NOT NULL GROUP BY 1"
    )
    for folder, count in rows:
        parts = folder.split("/")[:-1]
        counts.update({"/".join(parts[: depth + 1]): count for depth in range(len(parts))})
    return dict(sorted(counts.items(), key=lambda each: each[0].casefold().split("/")))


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
