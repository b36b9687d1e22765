"""Arrays that are slow to compute, kept in the user's cache. Losing one costs only time."""

import contextlib
import hashlib
import uuid
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdir_core.locations import cache_folder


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
    draft = file.with_suffix(f".{uuid.uuid4().hex}.npz")
    with contextlib.suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            np.savez(draft, **arrays)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
