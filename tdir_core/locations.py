"""Where TDIR reads what it ships with, and where it may write."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent


def cache_folder() -> Path:
    """Holds only what can be made again: the demo, converted models, fetched pictures."""
    return Path(os.environ.get("TDIR_CACHE") or platformdirs.user_cache_path("tdir", False))


def data_folder() -> Path:
    """Holds what cannot: the archives made on the page and the photographs uploaded to them."""
    return Path(os.environ.get("TDIR_DATA") or platformdirs.user_data_path("tdir", False))


def assets_folder() -> Path:
    return _shipped("assets")


def checkpoints_folder() -> Path:
    return _shipped("checkpoints")


def _shipped(name: str) -> Path:
    """A wheel carries the folder inside the package; a checkout has it beside the package."""
    packaged = _PACKAGE / "shipped" / name
    return packaged if packaged.is_dir() else _PACKAGE.parent / name
