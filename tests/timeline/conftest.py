import numpy as np
import pytest

from tdir_core.arrays import unit
from tdir_core.timeline.year_vectors import YearVectors, read_year_vectors


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TDIR_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def spiral():
    """Sixty years along a spiral in 32 dimensions: in order, but along no straight line."""
    turn = np.linspace(0, 3 * np.pi, 60)
    points = np.stack([np.cos(turn), np.sin(turn), turn / 8, np.ones(60)], axis=1)
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(32, 4))).Q
    return YearVectors(np.arange(1900, 1960), unit(points @ rotation.T).astype(np.float32))


@pytest.fixture
def published(shared):
    """The year vectors that the paper's authors published, by encoder."""
    folder = shared / "reference"
    return {
        name: read_year_vectors(folder / f"{name}_year_vectors.npy", folder / f"{name}_years.txt")
        for name in ("clip", "eva")
    }
