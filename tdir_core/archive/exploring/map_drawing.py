"""Drawing the map, storing it, and keeping it up with the archive.

The estimate is used even where the date is known. A dropped photograph can then be placed like
any other, and one whose catalogue date is at odds with its look stands out by its colour.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tdir_core.archive.store.database import Store
from tdir_core.archive.store.values import id_list
from tdir_core.arrays import Floats, Ints
from tdir_core.progress import Progress, silent

# So many years apart weigh as much as two unrelated pictures differ to the encoder.
_YEARS_A_UNIT = 40
_MIDDLE_YEAR = 1940
_ROWS = 1024  # of the distance matrix at a time

# A place is five numbers: x and y in the plane, then x, y and z in space.
PLANE, SPACE = slice(0, 2), slice(2, 5)
SAMPLE = 10_000  # bounds the time and memory of fitting and placing, whatever the archive's size
_PLACING_NEIGHBOURS = 6
_SOFTNESS = 0.1  # a neighbour this much further than the nearest counts for 1 / e
_REACH = 0.15  # the map is about 2 across

_UMAP_NEIGHBOURS = 20
_MIN_DIST = 0.6  # loose, to leave room for thumbnails
_EPOCHS = 200

FEWEST_FOR_UMAP = 100  # fewer have no neighbourhoods to speak of, and the sketch is their map
_GROWTH = 2  # an archive that has grown so many times over is drawn afresh
_BATCH = 4096


def map_vectors(features: Floats, years: Floats) -> Floats:
    """Features [n, d] and estimated years [n], NaN where there is none -> [n, d + 1]."""
    time = np.nan_to_num((years - _MIDDLE_YEAR) / _YEARS_A_UNIT)
    return np.column_stack([features, time]).astype(np.float32)


def read_map_vectors(store: Store, photograph_ids: Ints) -> tuple[Ints, Floats]:
    """Those of the photographs that still exist [n], and their likeness vectors [n, d + 1]."""
    entries = store.entries(photograph_ids, objects=False)
    estimates = dict(
        store.db.execute(
            "SELECT photograph_id, year FROM estimates "
            "WHERE photograph_id IN (SELECT value FROM json_each(?))",
            (id_list(photograph_ids),),
        )
    )
    years = np.array([estimates.get(each, np.nan) for each in entries.photograph_ids.tolist()])
    return entries.photograph_ids, map_vectors(entries.features, years)


def nearest(vectors: Floats, among: Floats, count: int) -> tuple[Ints, Floats]:
    """For each of `vectors` [n, d], the closest rows of `among` and their distances [n, count]."""
    half_lengths = np.square(among).sum(axis=1) / 2
    rows, distances = [], []
    for start in range(0, len(vectors), _ROWS):
        block = vectors[start : start + _ROWS]
        gaps = half_lengths - block @ among.T
        closest = np.argpartition(gaps, count - 1, axis=1)[:, :count]
        gaps = np.take_along_axis(gaps, closest, axis=1)
        order = np.argsort(gaps, axis=1)
        squared = 2 * np.take_along_axis(gaps, order, axis=1) + np.square(block).sum(1)[:, None]
        rows.append(np.take_along_axis(closest, order, axis=1))
        distances.append(np.sqrt(np.maximum(squared, 0)))
    return np.concatenate(rows), np.concatenate(distances)


@dataclass(frozen=True)
class Anchors:
    """Photographs whose places are settled."""

    vectors: Floats  # [m, d + 1]
    places: Floats  # [m, 5]

    def place(self, vectors: Floats) -> Floats:
        """Likeness vectors [n, d + 1] -> places [n, 5]."""
        rows, distances = nearest(
            vectors, self.vectors, min(_PLACING_NEIGHBOURS, len(self.vectors))
        )
        return gather(self.places[rows], np.exp((distances[:, :1] - distances) / _SOFTNESS))


def read_anchors(store: Store, ids: Ints, places: Floats) -> Anchors:
    """A sample of the placed photographs `ids` [n], ascending, which lie at `places` [n, 5]."""
    found, vectors = read_map_vectors(store, sample_of(ids))
    return Anchors(vectors, places[np.searchsorted(ids, found)])


def sample_of(ids: Ints) -> Ints:
    return np.random.default_rng(0).choice(ids, min(SAMPLE, len(ids)), replace=False)


def gather(places: Floats, weights: Floats) -> Floats:
    """Where each group of `places` [n, k, 5] with `weights` [n, k] is densest, [n, 5].

    A plain mean of places on two islands would lie in the sea between them.
    """
    centres = []
    for view in (places[..., PLANE], places[..., SPACE]):
        gaps = np.square(view[:, :, None] - view[:, None]).sum(axis=-1)
        pull = np.exp(-gaps / _REACH**2) * weights[:, None]  # [n, k, k]
        crowd = pull[np.arange(len(view)), np.argmax(pull.sum(axis=2) * np.sqrt(weights), axis=1)]
        centres.append((crowd[..., None] * view).sum(axis=1) / crowd.sum(axis=1, keepdims=True))
    return np.hstack(centres)


def sketch_places(vectors: Floats) -> Floats:
    """[n, d + 1] -> [n, 5]. Good for any n, even one."""
    axes = _principal_coordinates(vectors)
    return np.hstack([_framed(axes[:, :2], vectors), _framed(axes, vectors)])


def umap_places(vectors: Floats, progress: Progress) -> Floats:
    """[n, d + 1] -> [n, 5]."""
    progress("Drawing the map", 0, 3)
    import umap

    # Exact neighbours of a bounded sample cost less than compiling UMAP's approximate search.
    neighbours = nearest(vectors, vectors, min(_UMAP_NEIGHBOURS, len(vectors) - 1))
    start = _principal_coordinates(vectors)
    views = []
    for dimensions in (2, 3):
        progress("Drawing the map", dimensions - 1, 3)
        reducer = umap.UMAP(
            n_components=dimensions,
            n_neighbors=neighbours[0].shape[1],
            min_dist=_MIN_DIST,
            n_epochs=_EPOCHS,
            init=start[:, :dimensions],
            precomputed_knn=(neighbours[0].copy(), neighbours[1].copy()),
            compatibility_layout=True,
            random_state=0,
            n_jobs=1,
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "precomputed_knn")  # that it cannot `transform`
            views.append(_framed(reducer.fit_transform(vectors), vectors))
    progress("Drawing the map", 3, 3)
    return np.hstack(views)


def _principal_coordinates(vectors: Floats) -> Floats:
    """[n, 3]. The hair of noise keeps copies of one picture, and so every axis, from collapsing."""
    centred = vectors - vectors.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred).eigenvectors[:, :-4:-1]
    return centred @ axes + np.random.default_rng(0).normal(0, 1e-3, (len(vectors), 3))


def _framed(points: Floats, vectors: Floats) -> Floats:
    """Centre the points, turn them so that time runs to the right, and scale to about -1 to 1."""
    points = points - points.mean(axis=0)
    trend = (vectors[:, -1] - vectors[:, -1].mean()) @ points
    if trend.any():
        turn = np.linalg.qr(trend[:, None], mode="complete").Q
        points = points @ turn * np.sign(trend @ turn[:, 0])
    return points / max(float(np.quantile(np.abs(points), 0.995)), 1e-6)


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
        write_places(store, rows)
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
    sample, vectors = read_map_vectors(store, sample_of(ids))
    if not len(sample):
        return
    anchors = Anchors(vectors, project(vectors))
    rest = _place(store, np.setdiff1d(ids, sample), anchors, progress)
    write_places(store, [np.column_stack([sample, anchors.places]), *rest], drawn)


def _place(store: Store, ids: Ints, anchors: Anchors, progress: Progress) -> list[Floats]:
    """Batches of rows for the table: an id and a place."""
    batches = []
    for start in range(0, len(ids), _BATCH):
        found, vectors = read_map_vectors(store, ids[start : start + _BATCH])
        if len(found):
            batches.append(np.column_stack([found, anchors.place(vectors)]))
        progress("Placing photographs", min(start + _BATCH, len(ids)), len(ids))
    return batches


def write_places(store: Store, batches: list[Floats], drawn: dict[str, Any] | None = None) -> None:
    """With `drawn`, as a new map in place of the old.

    Half of each would be no map, so this takes one turn. Gathering the rows first keeps it short.
    """
    with store.snapshot() as db:
        db.execute("CREATE TEMP TABLE placed (id INTEGER PRIMARY KEY, x, y, x3, y3, z3)")
        for batch in batches:
            db.executemany("INSERT INTO placed VALUES (?, ?, ?, ?, ?, ?)", batch.tolist())
    try:
        with store.transaction():
            if drawn is not None:
                db.execute("DELETE FROM layout")
                store.set("layout", drawn)
            # By way of `photographs`, as one may have been removed while the map was drawn.
            db.execute(
                "INSERT OR REPLACE INTO layout "
                "SELECT placed.* FROM placed JOIN photographs USING (id)"
            )
    finally:
        db.execute("DROP TABLE placed")


def _unplaced(store: Store) -> Ints:
    return _ids(
        store,
        "SELECT photograph_id FROM entries WHERE category IS NULL "
        "AND photograph_id NOT IN (SELECT photograph_id FROM layout)",
    )


def _ids(store: Store, query: str) -> Ints:
    return np.fromiter((row[0] for row in store.db.execute(f"{query} ORDER BY 1")), np.int64)
