import numpy as np
import pytest

from tdir_core.arrays import unit
from tdir_core.timeline.bezier import bezier_curve, fit_bezier
from tdir_core.timeline.metrics import measure_order


def test_a_quadratic_curve_by_hand():
    curve = bezier_curve(np.array([[0.0, 0], [1, 2], [2, 0]]), samples=5)
    np.testing.assert_allclose(curve, [[0, 0], [0.5, 0.75], [1, 1], [1.5, 0.75], [2, 0]])


def test_only_interpolation_dates_between_two_years(spiral):
    between = unit(spiral.vectors[[30]] + spiral.vectors[[31]])
    assert fit_bezier(spiral).date(between)[0] in (1930, 1931)
    assert fit_bezier(spiral, interpolate=True).date(between)[0] == pytest.approx(1930.5, abs=0.1)


@pytest.mark.parametrize("dimensions", [13, None])
@pytest.mark.parametrize("name", ["clip", "eva"])
def test_the_published_years_fall_in_order_along_the_curve(published, name, dimensions):
    timeline = fit_bezier(published[name], dimensions)
    assert timeline.curve.shape == (1000, dimensions or 512)
    assert measure_order(timeline.positions, published[name].years).rho >= 0.98
