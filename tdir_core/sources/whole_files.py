"""Write a file so that it appears whole or not at all."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


@contextmanager
def written_whole(path: Path) -> Iterator[IO[bytes]]:
    """For caches: several writers may race, since they all write the same thing."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("wb") as file:
            yield file
        try:
            draft.replace(path)
        except PermissionError:  # Windows, while somebody reads the winner's copy
            if not path.exists():
                raise
    finally:
        draft.unlink(missing_ok=True)
