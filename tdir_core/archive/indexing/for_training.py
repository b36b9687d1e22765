"""Indexing a folder only to train or evaluate on it."""

import hashlib
import os
from pathlib import Path

from tdir_core.archive.indexing import index
from tdir_core.archive.indexing.options import IndexOptions
from tdir_core.locations import cache_folder
from tdir_core.progress import Progress, silent


def index_for_training(
    photos: Path,
    archive: Path | None,
    catalogue: Path | str | None,
    objects: bool,
    device: str,
    progress: Progress = silent,
) -> Path:
    """Index a folder into `archive`, or into one that the cache keeps for it, and say where."""
    key = hashlib.sha256(os.fsencode(photos.resolve())).hexdigest()[:12]
    archive = archive or cache_folder() / f"training-{key}"
    if catalogue is None and (photos / "catalogue.csv").is_file():
        catalogue = photos / "catalogue.csv"
    options = IndexOptions(
        catalogue=catalogue,
        objects=objects,
        device=device,
        learn=False,
        text=False,
        closer_look=False,
    )
    index(archive, photos, options, progress)
    return archive
