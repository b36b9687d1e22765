"""Files: writing one whole or not at all, knowing one by its content, and caching arrays."""

import hashlib
import secrets
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from zlib_ng import zlib_ng

from tdir_core.locations import cache_folder


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """Where to make a file or a folder that takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_name(path)
    try:
        yield draft
        try:
            draft.replace(path)
        except PermissionError:  # Windows, while somebody reads what another writer just cached
            if not (draft.is_file() and has_content(path, digest_of(draft))):
                raise
    finally:
        if draft.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
        else:
            draft.unlink(missing_ok=True)


@contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """A folder on the same disk, which goes with all that is left in it."""
    (folder := _draft_name(path)).mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _draft_name(path: Path) -> Path:
    return path.with_name(f".{secrets.token_hex(8)}.part")


@contextmanager
def written_whole(path: Path) -> Iterator[IO[bytes]]:
    """The same, as an open file."""
    with draft_of(path) as draft, draft.open("wb") as file:
        yield file


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def checksum_of(path: Path) -> str:
    """For finding damage, several times as fast as a digest."""
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib_ng.crc32(block, checksum)
    return f"{checksum:08x}"


def has_content(path: Path, digest: str) -> bool:
    try:
        return path.is_file() and digest_of(path) == digest
    except OSError:
        return False


def cache_file(kind: str, *key: str | bytes) -> Path:
    parts = (part.encode(errors="replace") if isinstance(part, str) else part for part in key)
    digest = hashlib.sha256(b"\0".join(parts)).hexdigest()[:24]
    return cache_folder() / "timeline" / f"{kind}-{digest}.npz"


def recall(file: Path) -> dict[str, NDArray[Any]]:
    """The arrays remembered in `file`; none if it is missing or damaged."""
    try:
        with file.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
            return dict(stored)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        return {}


def remember(file: Path, **arrays: Any) -> None:
    """Write whole or not at all, as another process may be reading. A full disk is no error."""
    with suppress(OSError), written_whole(file) as stream:
        np.savez(stream, **arrays)
