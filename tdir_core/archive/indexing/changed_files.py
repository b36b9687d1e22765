"""Settle, in a survey's table `found`, what the files of unknown content are, by what they show."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from tdir_core.archive.indexing.encode import READERS
from tdir_core.archive.indexing.folders import Root
from tdir_core.archive.records.previews import path_on_disk, place_of, thumbnail_of_file
from tdir_core.archive.records.work import AT_STAKE
from tdir_core.archive.store.database import Store
from tdir_core.progress import Progress

if TYPE_CHECKING:
    from tdir_core.archive.indexing.recognition import Recognition

_AT_ONCE = 64
UNCLAIMED = "NOT EXISTS (SELECT 1 FROM found f WHERE f.place_id = l.id)"  # SQL on `places l`
# The root's photographs that have no file left, here or elsewhere, each with one of its places.
# One that was missing before is looked for only under its name, unless it holds something.
_GONE = f"""
    SELECT p.id, p.digest, l.id AS place_id, l.file, {AT_STAKE} AS at_stake,
           (SELECT as_a_back FROM visibility WHERE photograph_id = p.id) AS back,
           max(2 * (l.file IN (SELECT file FROM found WHERE fate = 'new')) + (NOT l.missing)) AS due
    FROM places l JOIN photographs p ON p.id = l.photograph_id
    WHERE l.root_id = :root AND {UNCLAIMED} AND NOT EXISTS (
        SELECT 1 FROM places other WHERE other.photograph_id = p.id AND (
            EXISTS (SELECT 1 FROM found f WHERE f.place_id = other.id)
            OR other.root_id IS NOT :root AND NOT other.missing
        )
    ) GROUP BY p.id HAVING due OR at_stake
"""
# What has left the archive, and whose file is no longer here as it was.
_DEPARTED = """
    SELECT digest, max(file) AS file, max(is_out) AS is_out FROM (
        SELECT digest, file, 1 AS is_out FROM removed
        UNION ALL SELECT digest, file, 0 FROM set_aside
    ) WHERE file NOTNULL AND digest NOT IN (SELECT digest FROM found WHERE digest NOTNULL)
    AND digest NOT IN (SELECT digest FROM photographs) GROUP BY digest
"""


class ChangedFiles:
    def __init__(self, store: Store, root: Root, progress: Progress) -> None:
        self._store, self._root, self._progress = store, root, progress

    def recognise(self) -> None:
        """A name alone says nothing: the files may have been numbered anew."""
        db = self._store.db
        gone = {row["id"]: row for row in db.execute(_GONE, {"root": self._root.id})}
        departed = db.execute(_DEPARTED).fetchall()
        if not (gone or departed):
            return
        folders = {PurePosixPath(row["file"]).parent for row in departed}
        new = {
            key: file
            for key, file in db.execute("SELECT id, file FROM found WHERE fate = 'new'")
            if gone or PurePosixPath(file).parent in folders
        }
        self._take_thumbnails([*new])
        followed = self._follow(new, gone) if new and gone else {}
        if departed and (rest := {key: new[key] for key in new.keys() - followed}):
            self._know_departed(rest, departed)
        with self._store.snapshot():
            db.execute("UPDATE found SET thumbnail = NULL WHERE thumbnail NOTNULL")

    def _follow(self, new: dict[int, str], gone: dict[int, sqlite3.Row]) -> dict[int, int]:
        outcome = self._compare(
            new, {key: (row["file"], row["digest"], row["back"]) for key, row in gone.items()}
        )
        same = outcome.same
        taken = set(same.values())
        # Where nothing can go astray, nobody is asked about a file that was retouched in place.
        for key, known in outcome.alike:
            if gone[known]["file"] == new[key] and not (gone[known]["at_stake"] or known in taken):
                taken.add(same.setdefault(key, known))
        with self._store.snapshot() as db:
            for key, known in same.items():
                edited = "UPDATE found SET fate = 'edited', place_id = ? WHERE id = ?"
                db.execute(edited, (gone[known]["place_id"], key))
            for key, known in (*outcome.alike, *outcome.named):
                if gone[known]["at_stake"] and key not in same:
                    asked = "json_insert(may_replace, '$[#]', ?)"
                    db.execute(f"UPDATE found SET may_replace = {asked} WHERE id = ?", (known, key))
        return same

    def _know_departed(self, new: dict[int, str], departed: list[sqlite3.Row]) -> None:
        """A better scan under a name of its own is not the one that was removed."""
        stems = {PurePosixPath(file).with_suffix("") for file in new.values()}
        known = {
            key: (file, digest, PurePosixPath(file).with_suffix("") not in stems)
            for key, (digest, file, _) in enumerate(departed)
        }
        same = self._compare(new, known).same
        with self._store.snapshot() as db:
            for key, (digest, _, is_out) in ((key, departed[each]) for key, each in same.items()):
                db.execute(
                    "UPDATE found SET (fate, earlier_digest) = (?, ?) WHERE id = ?",
                    ("removed" if is_out else "new", digest, key),
                )

    def _compare(
        self, new: dict[int, str], known: dict[int, tuple[str, str, bool]]
    ) -> "Recognition":
        """`known` has each one's file and digest, and whether nothing but its very scan will do."""
        from tdir_core.archive.indexing.recognition import Scan, recognise  # OpenCV is slow to load

        return recognise(
            {key: Scan(file, partial(self._new_thumbnail, key)) for key, file in new.items()},
            {
                key: Scan(file, partial(self._known_thumbnail, digest), exact)
                for key, (file, digest, exact) in known.items()
            },
            partial(self._progress, "Recognising changed pictures"),
        )

    def _take_thumbnails(self, found_ids: list[int]) -> None:
        with ThreadPoolExecutor(READERS) as readers:
            for start in range(0, len(found_ids), _AT_ONCE):
                self._progress("Looking at changed files", start, len(found_ids))
                some = found_ids[start : start + _AT_ONCE]
                made = readers.map(thumbnail_of_file, [*map(self._path, some)])
                with self._store.snapshot() as db:
                    kept = "UPDATE found SET thumbnail = ? WHERE id = ?"
                    db.executemany(kept, zip(made, some, strict=True))

    def _path(self, found_id: int) -> Path:
        named = self._store.db.execute("SELECT file, raw_file FROM found WHERE id = ?", (found_id,))
        return path_on_disk(self._root.path, *named.fetchone())

    def _new_thumbnail(self, found_id: int) -> bytes | None:
        jpeg: bytes | None
        kept = "SELECT thumbnail FROM found WHERE id = ?"
        (jpeg,) = self._store.db.execute(kept, (found_id,)).fetchone()
        return jpeg

    def _known_thumbnail(self, digest: str) -> bytes | None:
        try:
            return place_of(self._store.folder, "thumbnails", digest).read_bytes()
        except OSError:
            return None
