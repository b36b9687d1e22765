"""Drawing the map, storing it, and keeping it up with the archive."""

from collections.abc import Callable

import numpy as np

from tdir_core.archive.layout.likeness import read_likeness
from tdir_core.archive.layout.placing import Anchors, read_anchors, sample_of
from tdir_core.archive.layout.projection import sketch_places, umap_places
from tdir_core.archive.store import Store
from tdir_core.arrays import Floats, Ints
from tdir_core.progress import Progress, silent

FEWEST_FOR_UMAP = 100  # fewer have no neighbourhoods to speak of, and the sketch is their map
_GROWTH = 2  # an archive that has grown so many times over is drawn afresh
_BATCH = 4096


def fit_layout(store: Store, progress: Progress = silent) -> None:
    """Draw the whole map and store it. The old one serves until the new one is complete."""
    ids = _ids(store, "SELECT id FROM photographs")
    if len(ids) < FEWEST_FOR_UMAP:
        _draw(store, ids, "sketch", sketch_places, progress)
    else:
        _draw(store, ids, "umap", lambda vectors: umap_places(vectors, progress), progress)


def update_layout(store: Store, progress: Progress = silent) -> None:
    """Give every photograph a place, at once and without UMAP; then redraw if that is due."""
    unplaced = _unplaced(store)
    placed, places = read_layout(store)
    if len(unplaced) and len(placed) < FEWEST_FOR_UMAP:
        _draw(store, np.union1d(placed, unplaced), "sketch", sketch_places, progress)
    elif len(unplaced):
        rows = _place(store, unplaced, read_anchors(store, placed, places), progress)
        _write(store, rows)
    if _needs_umap(store):
        fit_layout(store, progress)


def layout_is_due(store: Store) -> bool:
    """Whether `update_layout` has anything to do."""
    return len(_unplaced(store)) > 0 or _needs_umap(store)


def read_layout(store: Store) -> tuple[Ints, Floats]:
    """The placed photographs [n], ascending, and their places [n, 5]."""
    cursor = store.db.cursor()
    cursor.row_factory = None
    cursor.execute("SELECT photograph_id, x, y, x3, y3, z3 FROM layout ORDER BY photograph_id")
    table = np.fromiter(cursor, np.dtype((np.float64, 6)))
    return table[:, 0].astype(np.int64), table[:, 1:].astype(np.float32)


def _needs_umap(store: Store) -> bool:
    """A sketch is redrawn; so is a map that was outgrown, or whose years a new head has changed."""
    drawn, count = store.get("layout"), store.count()
    if count < FEWEST_FOR_UMAP or not drawn:
        return count >= FEWEST_FOR_UMAP
    outgrown = count >= _GROWTH * drawn["photographs"]
    return drawn["method"] != "umap" or drawn.get("head") != store.get("head") or outgrown


def _draw(
    store: Store, ids: Ints, method: str, project: Callable[[Floats], Floats], progress: Progress
) -> None:
    drawn = {"method": method, "photographs": len(ids), "head": store.get("head")}
    sample, vectors = read_likeness(store, sample_of(ids))
    if not len(sample):
        return
    anchors = Anchors(vectors, project(vectors))
    rest = _place(store, np.setdiff1d(ids, sample), anchors, progress)
    with store.transaction() as db:
        db.execute("DELETE FROM layout")
        _write(store, [np.column_stack([sample, anchors.places]), *rest])
        store.set("layout", drawn)


def _place(store: Store, ids: Ints, anchors: Anchors, progress: Progress) -> list[Floats]:
    """Batches of rows for the table: an id and a place."""
    batches = []
    for start in range(0, len(ids), _BATCH):
        found, vectors = read_likeness(store, ids[start : start + _BATCH])
        if len(found):
            batches.append(np.column_stack([found, anchors.place(vectors)]))
        progress("Placing photographs", min(start + _BATCH, len(ids)), len(ids))
    return batches


def _write(store: Store, batches: list[Floats]) -> None:
    with store.transaction() as db:
        for batch in batches:
            # By way of `photographs`, as one may have been removed while the map was drawn.
            db.executemany(
                "INSERT OR REPLACE INTO layout SELECT id, ?, ?, ?, ?, ? FROM photographs "
                "WHERE id = ?",
                np.roll(batch, -1, axis=1).tolist(),
            )


def _unplaced(store: Store) -> Ints:
    return _ids(
        store,
        "SELECT photograph_id FROM entries WHERE category IS NULL "
        "AND photograph_id NOT IN (SELECT photograph_id FROM layout)",
    )


def _ids(store: Store, query: str) -> Ints:
    return np.fromiter((row[0] for row in store.db.execute(f"{query} ORDER BY 1")), np.int64)
