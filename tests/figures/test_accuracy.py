import numpy as np

from tdir_app.figures.accuracy import error_figure
from tdir_core.archive.learning.diagnostics import HeldOut
from tdir_core.model.periods import Calendar


def test_a_thin_decade_is_drawn_hatched_with_its_count():
    calendar, truth = Calendar(1900, 1960), np.array([1905, *[1950] * 6])
    curves = calendar.range_curves(np.full(7, 1945), np.full(7, 1945))
    (bars,) = error_figure(HeldOut(truth, curves, calendar.years)).data
    assert (bars.x, bars.y, bars.text) == ((1900, 1950), (40, 5), ("1", "6"))
    assert bars.marker.pattern.shape == ("/", "")
