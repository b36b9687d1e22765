import numpy as np

from tdir_core.timeline.line import interpolated_years, nearest_years

YEARS = np.array([1900, 1910, 1920])
POSITIONS = np.array([0.0, 5, 1])  # 1920 lies between the other two


def test_nearest_year():
    places = np.array([-9, 0.4, 0.6, 3.1, 9])
    assert nearest_years(places, POSITIONS, YEARS).tolist() == [1900, 1900, 1920, 1910, 1910]


def test_interpolation_runs_between_neighbours_on_the_line_and_stops_at_its_ends():
    places = np.array([-9, 0.25, 3, 9])
    assert interpolated_years(places, POSITIONS, YEARS).tolist() == [1900, 1905, 1915, 1910]


def test_years_in_one_place_give_the_middle_one():
    assert nearest_years(np.zeros(1), np.ones(3), YEARS).tolist() == [1910]
