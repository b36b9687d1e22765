"""Which photographs lie in a folder or a collection."""

from dataclasses import dataclass

from tdir_core.archive.store.database import Store


def in_folder(file: str, prefix: str) -> str:
    """SQL: whether a name begins with a folder's prefix, which is '' or ends in a slash."""
    return f"substr({file}, 1, length({prefix})) = {prefix}"


@dataclass(frozen=True)
class Scope:
    """A folder with all that is below it, a catalogue's collection, or everything."""

    folder: str = ""
    collection: str = ""

    def condition(self) -> tuple[str, dict[str, str]]:
        """SQL on `photographs p` and `records r`, with its named parameters."""
        return (
            f"{in_folder('p.file', ':prefix')} "
            "AND (:collection = '' OR r.collection = :collection)",
            {"prefix": f"{self.folder.strip('/')}/".lstrip("/"), "collection": self.collection},
        )

    def photograph_ids(self, store: Store) -> list[int]:
        """By file name."""
        condition, parameters = self.condition()
        rows = store.db.execute(
            "SELECT id FROM photographs p LEFT JOIN records r ON photograph_id = id "
            f"WHERE {condition} ORDER BY file",
            parameters,
        )
        return [row[0] for row in rows]


EVERYTHING = Scope()
