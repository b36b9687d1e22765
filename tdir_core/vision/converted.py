"""Files derived from a model, made once and kept in the user's cache."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from tdir_core.errors import TdirError
from tdir_core.locations import cache_folder


def converted_file(model: Path, name: str, write: Callable[[Path], None]) -> Path:
    """A file derived from `model`. One process makes it with `write`, whole or not at all."""
    file = cache_folder() / "converted" / _fingerprint(model) / name
    if file.exists():
        return file
    partial = file.with_name(f"{name}.partial")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(file.with_name(f"{name}.lock")):
            if not file.exists():
                try:
                    write(partial)
                    partial.replace(file)
                finally:
                    partial.unlink(missing_ok=True)
    except OSError as error:
        raise TdirError(
            f"{file} cannot be written: {error.strerror or error}. "
            "Set TDIR_CACHE to a folder with room that you may write to."
        ) from error
    return file


def _fingerprint(model: Path) -> str:
    """From samples of the weights, so that it survives a move and changes with any retraining."""
    digest = hashlib.sha256()
    for file in sorted(model.glob("*.safetensors")):
        size = file.stat().st_size
        with file.open("rb") as stream:
            for offset in range(0, size, size // 64 + 1):
                stream.seek(offset)
                digest.update(stream.read(4096))
    return digest.hexdigest()[:16]
