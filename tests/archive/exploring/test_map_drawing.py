import sys

import numpy as np
import pytest

from tdir_core.archive.exploring import map_drawing
from tdir_core.archive.exploring.map_drawing import (
    fit_layout,
    layout_is_due,
    read_layout,
    update_layout,
)
from tdir_core.progress import Stopped
from tests.mapped import add, view_of


def fill(store, count):
    """Three subjects in turn, each of its own time."""
    with store.transaction():
        for n in range(count):
            add(store, n % 3, 1880 + 40 * (n % 3) + n % 10)


def nearest_subjects(places):
    gaps = np.linalg.norm(places[:, None] - places, axis=-1) + np.diag(np.full(len(places), np.inf))
    return gaps.argmin(axis=1) % 3


def test_like_lies_by_like_and_time_runs_to_the_right(store, monkeypatch):
    monkeypatch.setattr(map_drawing, "SAMPLE", 90)  # so that a third are placed, not fitted
    fill(store, 135)
    update_layout(store)
    _, places = read_layout(store)
    assert store.get("layout") == {"method": "umap", "photographs": 135, "head": None}
    for view in (map_drawing.PLANE, map_drawing.SPACE):
        assert nearest_subjects(places[:, view]).tolist() == [0, 1, 2] * 45
        assert places[0::3, view][:, 0].max() < places[2::3, view][:, 0].min()


def test_new_photographs_are_placed_without_umap_and_move_nothing(store, monkeypatch):
    fill(store, 120)
    fit_layout(store)
    _, before = read_layout(store)
    monkeypatch.setitem(sys.modules, "umap", None)
    fill(store, 9)
    assert layout_is_due(store)
    update_layout(store)
    _, after = read_layout(store)
    assert (after[:120] == before).all()
    assert nearest_subjects(after[:, :2])[120:].tolist() == [0, 1, 2] * 3
    assert not layout_is_due(store)

    store.set("head", 1)
    assert layout_is_due(store), "a new head gives other years"
    store.set("layout", {"method": "umap", "photographs": 64, "head": 1})
    assert layout_is_due(store), "an archive that has doubled is drawn again"


def test_there_is_a_sketch_before_umap_starts(store):
    def stop_at_umap(stage, done, total):
        if stage == "Drawing the map":
            raise Stopped

    fill(store, 120)
    with pytest.raises(Stopped):
        update_layout(store, stop_at_umap)
    assert nearest_subjects(read_layout(store)[1][:, :2]).tolist() == [0, 1, 2] * 40
    assert layout_is_due(store)


@pytest.mark.parametrize("year", [None, 1950])
@pytest.mark.parametrize("count", [0, 1, 2, 3])
def test_a_handful_of_photographs_dated_or_not_stand_apart(store, count, year):
    for subject in range(count):
        add(store, subject, year)
    update_layout(store)
    view = view_of(store)
    assert len(np.unique(view.places[:, :2].round(1), axis=0)) == count
    assert (np.abs(view.places) < 1.1).all()
    assert len(view.year_path[0]) == 0
    assert not layout_is_due(store)
