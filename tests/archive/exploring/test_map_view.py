import numpy as np
import pytest

from tests.mapped import add, look, view_of


def test_a_concave_lasso_takes_what_it_encloses_earliest_first(store):
    left = add(store, year=1950, place=(0.5, 2))
    add(store, year=1900, place=(1.5, 2))  # in the hollow of the U
    right = add(store, year=1920, place=(2.5, 2))
    add(store, year=1900, place=(4, 2))
    u = np.array([[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]], float)
    view = view_of(store)
    assert view.ids[view.enclosed(u)].tolist() == [right, left]


def test_zooming_in_keeps_the_points_that_were_drawn(store):
    for x in range(40):
        add(store, place=(x, 0))
    view = view_of(store)
    afar, near = view.within(None)[:10], view.within(np.array([[19.5, 1], [-1, -1]]))
    assert sorted(near) == list(range(20))
    assert set() < {row for row in afar if row < 20} < set(near[:10])


def test_a_picture_between_two_islands_lands_on_one(store):
    for n in range(3):
        add(store, 0, 1900, place=(-1, n / 100))
        add(store, 1, 1900, place=(1, n / 100))
    between = 0.51 * look(1, 0) + 0.49 * look(0, 0)
    assert abs(view_of(store).place_picture(between, 1900)[0]) == pytest.approx(1)
    assert view_of(store).place_picture(look(0, 99), 1900)[0] == pytest.approx(-1)


def test_the_path_runs_through_each_periods_photographs(store):
    for year in [1902, 1932, 1962] * 3:
        add(store, year=year, place=((year - 1932) / 30, 0))
    years, places = view_of(store).year_path
    np.testing.assert_allclose(places[:, 0], (years - 1932.5) / 30, atol=1e-4)
    assert (years[0], years[-1]) == (1902.5, 1962.5)


def test_the_rarer_object_speaks_for_a_photograph(store):
    for objects in (["person", "tram"], ["person"], [], ["person"]):
        add(store, objects=objects, place=(0, 0))
    kinds, names = view_of(store).telling_objects
    assert [names[kind] for kind in kinds] == ["tram", "person", "", "person"]


def test_what_is_not_shown_leaves_no_trace(store):
    shown = add(store, 0, 1900, place=(0, 0), collection="Streets")
    for year in [1902, 1932, 1962] * 3:
        add(store, 1, year, place=(1, 1), objects=["gun"], collection="Sealed", restricted=1)
    view = view_of(store)
    assert (view.ids.tolist(), view.collections) == ([shown], ["Streets"])
    assert view.telling_objects[1] == [""]
    assert len(view.year_path[0]) == len(view.rows_of([shown + 1])) == 0
    assert not view.place_picture(look(1, 0), 1932).any()
