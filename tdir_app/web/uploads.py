"""Pictures that are sent to search or date by: where they lie, how large, and for how long."""

import asyncio
import atexit
import os
import shutil
import tempfile
import threading
import time
from collections.abc import AsyncIterator, Callable, Hashable
from contextlib import asynccontextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from fastapi import UploadFile
from PIL.Image import Image

from tdir_app.web.lanes import DECODING
from tdir_core.sources import UnreadablePicture, load_picture

VISITORS_REQUEST_BYTES = 100 * 10**6
EDITORS_PICTURE_BYTES = 10**9
MOST_BYTES_HELD = 2 * 10**9
KEPT_SECONDS = 120

_SWEEP_SECONDS = 15
_KEPT_SIDE = 1024

_MOST_REMEMBERED = 128
_REMEMBERED_SECONDS = 30 * 60
_remembered: dict[Hashable, tuple[float, Any]] = {}  # the oldest first
_remembering = threading.Lock()

Made = TypeVar("Made")


@cache
def uploads_folder() -> Path:
    """Only this user can open it. Gradio is told to use it instead of its shared one."""
    folder = Path(tempfile.mkdtemp(prefix="tdir-uploads-")).resolve()
    os.environ["GRADIO_TEMP_DIR"] = str(folder)
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def is_upload(path: object) -> bool:
    """Decided from the text alone: on Windows, even looking at a path can reach a network."""
    if not isinstance(path, str) or not os.path.isabs(path):
        return False
    return uploads_folder() in Path(os.path.normpath(path)).parents


def load_upload(upload: UploadFile) -> Image:
    with tempfile.TemporaryDirectory(dir=uploads_folder()) as folder:
        path = Path(folder, "picture")
        with path.open("wb") as file:
            shutil.copyfileobj(upload.file, file)
        try:
            return load_dropped(path)
        except UnreadablePicture as error:
            raise UnreadablePicture(upload.filename or "The upload", error.reason) from None


def load_dropped(file: Path) -> Image:
    return DECODING.run(load_picture, file, _KEPT_SIDE).image


def remembered(key: Hashable, make: Callable[[], Made]) -> Made:
    """What was made of a picture, kept in memory for half an hour at most, only to save time."""
    entry = _remembered.get(key) or (time.monotonic(), make())
    with _remembering:
        entry = _remembered.setdefault(key, entry)
    forget()
    return cast(Made, entry[1])


def forget(kept_seconds: float = _REMEMBERED_SECONDS) -> None:
    deadline = time.monotonic() - kept_seconds
    with _remembering:
        for key, (made, _) in list(_remembered.items()):
            if made <= deadline or len(_remembered) > _MOST_REMEMBERED:
                del _remembered[key]


def sweep(kept_seconds: float = KEPT_SECONDS) -> int:
    """Delete what is older than this, and return the bytes that remain."""
    remaining, deadline = 0, time.time() - kept_seconds
    for path in sorted(uploads_folder().rglob("*"), reverse=True):  # a folder after its files
        with suppress(OSError):  # gone already, in use, or not yet empty
            status = path.stat()
            if status.st_mtime > deadline:
                remaining += status.st_size
            elif path.is_dir():
                path.rmdir()
            else:
                path.unlink()
    return remaining


@asynccontextmanager
async def sweeping() -> AsyncIterator[None]:
    async def keep_sweeping() -> None:
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            await asyncio.to_thread(sweep, KEPT_SECONDS)
            forget()

    task = asyncio.create_task(keep_sweeping())
    try:
        yield
    finally:
        task.cancel()
