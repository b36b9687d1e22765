"""A photograph's thumbnail and large preview, by id, made again whenever they are lacking."""

import io
import os
import re
import sqlite3
import time
from pathlib import Path

from PIL import Image

from tdir_core.archive.store import Store
from tdir_core.files import has_content, written_whole
from tdir_core.sources.addresses import HURRIED, Unreachable, cached_file, fetch_picture
from tdir_core.sources.pictures import UnreadablePicture, load_picture

THUMBNAIL_SIDE = 400
PREVIEW_SIDE = 1536
_SIDES = {"thumbnails": THUMBNAIL_SIDE, "previews": PREVIEW_SIDE}
WORKING_COPIES = "working-copies"  # only while indexing is under way
_RETRY_SECONDS = 300

_failed_at: dict[str, float] = {}


def thumbnail(store: Store, photograph_id: int, *, fetch: bool = True) -> Path | None:
    """A small upright JPEG, or None if there is none and the photograph is out of reach."""
    return _reduced(store, photograph_id, "thumbnails", fetch)


def is_at_hand(store: Store, photograph_id: int) -> bool:
    """Whether there is a thumbnail, or a file on this computer to make one from."""
    row = _row(store, photograph_id)
    if row and place_of(store.folder, "thumbnails", row["digest"]).exists():
        return True
    return original(store, photograph_id, fetch=False) is not None


def preview(store: Store, photograph_id: int) -> Path | None:
    """A large upright JPEG; the thumbnail while the photograph is out of reach."""
    return _reduced(store, photograph_id, "previews") or thumbnail(store, photograph_id)


def original(store: Store, photograph_id: int, *, fetch: bool = True) -> Path | None:
    """The photograph's own file: in any of its places, else in the cache, else fetched."""
    row = _row(store, photograph_id)
    if row is None:
        return None
    if row["root"] is not None:
        path = path_on_disk(row["root"], row["file"], row["raw_file"])
        # Another photograph may have taken the name of a missing one.
        if has_content(path, row["digest"]) if row["missing"] else os.path.isfile(path):
            return path
    others = store.db.execute(
        "SELECT r.path, file, raw_file FROM places JOIN roots r ON r.id = root_id "
        "WHERE photograph_id = ? AND NOT missing",
        (int(photograph_id),),
    )
    for place in others.fetchall():
        if os.path.isfile(path := path_on_disk(*place)):
            return path
    if not (address := row["address"]):
        return None
    if (cached := cached_file(address)).exists():
        return cached
    if not fetch or time.monotonic() - _failed_at.get(address, -_RETRY_SECONDS) < _RETRY_SECONDS:
        return None
    try:
        return fetch_picture(address, HURRIED)
    except (Unreachable, OSError):
        _failed_at[address] = time.monotonic()
        return None


def path_on_disk(root: str | Path, file: str, raw_file: bytes | None) -> Path:
    return Path(root, file if raw_file is None else os.fsdecode(raw_file))


def as_jpeg(image: Image.Image, side: int) -> bytes:
    image = image.copy()
    image.thumbnail((side, side))
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=82)
    return buffer.getvalue()


def keep_thumbnail(store: Store, digest: str, jpeg: bytes) -> None:
    with written_whole(place_of(store.folder, "thumbnails", digest)) as file:
        file.write(jpeg)


def discard(store: Store, digest: str) -> None:
    """Delete the reductions of this content, unless some photograph still has it."""
    if not store.db.execute("SELECT 1 FROM photographs WHERE digest = ?", (digest,)).fetchone():
        for kind in (*_SIDES, WORKING_COPIES):
            place_of(store.folder, kind, digest).unlink(missing_ok=True)


def place_of(archive: Path, kind: str, digest: str) -> Path:
    """Named by content: copies share one, and a changed file never shows its old self."""
    name = re.sub(r"\W", "_", digest)
    return archive / kind / name[:2] / f"{name}.jpg"


def _row(store: Store, photograph_id: int) -> sqlite3.Row | None:
    row: sqlite3.Row | None = store.db.execute(
        "SELECT r.path AS root, file, raw_file, address, digest, missing "
        "FROM photographs p LEFT JOIN roots r ON r.id = p.root_id WHERE p.id = ?",
        (int(photograph_id),),
    ).fetchone()
    return row


def _is_whole(jpeg: Path) -> bool:
    """By the marks at its two ends: a power cut or a stopped copy can leave part of a file."""
    try:
        with jpeg.open("rb") as file:
            start = file.read(2)
            file.seek(-2, os.SEEK_END)
            return start + file.read() == b"\xff\xd8\xff\xd9"
    except OSError:
        return False


def _reduced(store: Store, photograph_id: int, kind: str, fetch: bool = True) -> Path | None:
    row = _row(store, photograph_id)
    if row is None:
        return None
    place = place_of(store.folder, kind, row["digest"])
    if _is_whole(place):
        return place
    source = original(store, photograph_id, fetch=fetch)
    if source is None:
        return None
    try:
        jpeg = as_jpeg(load_picture(source, _SIDES[kind]).image, _SIDES[kind])
        with written_whole(place) as file:
            file.write(jpeg)
    except UnreadablePicture:
        if row["address"] and source == cached_file(row["address"]):  # an error page, most likely
            source.unlink(missing_ok=True)
            _failed_at[row["address"]] = time.monotonic()
        return None
    except OSError:  # a full or read-only disk costs the picture, not the search
        return None
    return place
