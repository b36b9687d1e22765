"""What follows from new features and dates: estimates, a first head, the vector index."""

from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec

from tdir_core.archive.store import Store
from tdir_core.progress import Progress


def estimate(store: Store, photograph_ids: Sequence[int]) -> None:
    if photograph_ids and find_spec("tdir_core.archive.dating"):
        import_module("tdir_core.archive.dating").refresh_estimates(store, photograph_ids)


def finish(store: Store, learn: bool, progress: Progress) -> None:
    if learn and find_spec("tdir_core.archive.learning"):
        import_module("tdir_core.archive.learning").learn_if_first(store, progress)
