"""From likeness vectors to places: a quick sketch by principal axes, or UMAP."""

import warnings

import numpy as np

from tdir_core.archive.layout.likeness import nearest
from tdir_core.arrays import Floats
from tdir_core.progress import Progress

_NEIGHBOURS = 20
_MIN_DIST = 0.6  # loose, to leave room for thumbnails
_EPOCHS = 200


def sketch_places(vectors: Floats) -> Floats:
    """[n, d + 1] -> [n, 5]. Good for any n, even one."""
    axes = _principal_coordinates(vectors)
    return np.hstack([_framed(axes[:, :2], vectors), _framed(axes, vectors)])


def umap_places(vectors: Floats, progress: Progress) -> Floats:
    """[n, d + 1] -> [n, 5]."""
    progress("Drawing the map", 0, 3)
    import umap

    # Exact neighbours of a bounded sample cost less than compiling UMAP's approximate search.
    neighbours = nearest(vectors, vectors, min(_NEIGHBOURS, len(vectors) - 1))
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
