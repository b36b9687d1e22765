"""What follows from new features and dates: a first head, and the vector index."""

from tdir_core.archive.store import Store
from tdir_core.progress import Progress

_UNFINISHED = "unfinished"


def mark_unfinished(store: Store) -> None:
    """Stored with the change itself, so that even a run that is killed leaves word of it."""
    store.set(_UNFINISHED, True)


def finish(store: Store, learn: bool, progress: Progress) -> list[str]:
    """Returns notes for the report. Where nothing has changed, nothing is even imported."""
    if not store.get(_UNFINISHED):
        return []
    from tdir_core.archive.learning import learn_if_first

    learned = learn_if_first(store, progress) if learn else None
    store.set(_UNFINISHED, False)
    return (
        ["The archive learned from its own dates; `tdir learn` does so again."] if learned else []
    )
