from functools import partial

import numpy as np
import pytest

from tdir_core.evaluation.dating import score_dating
from tdir_core.model.calibration import conformal_sharpness, sharpen
from tdir_core.model.estimates import year_and_range
from tdir_core.model.periods import YEARS
from tdir_core.model.probability import softmax


def test_sharpening_narrows_a_curve_and_leaves_its_median():
    curves = np.random.default_rng(0).dirichlet(np.ones(len(YEARS)), 20)
    sharper = sharpen(curves, 2.0)
    (year, low, high), after = year_and_range(curves, YEARS), year_and_range(sharper, YEARS)
    assert (after[0] == year).all()
    assert (after[2] - after[1] < high - low).all()
    assert sharper.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("claimed_error", [6, 20])
def test_ranges_hold_four_in_five_whether_the_model_was_bold_or_timid(claimed_error):
    rng = np.random.default_rng(0)
    truth = rng.integers(1920, 1960, 2000)
    guesses = truth + rng.normal(0, 10, 2000)
    curves = softmax(-0.5 * ((YEARS - guesses[:, None]) / claimed_error) ** 2)
    sharpness = conformal_sharpness(partial(sharpen, curves[:1000]), truth[:1000])
    unseen = score_dating(sharpen(curves[1000:], sharpness), truth[1000:])
    assert unseen.coverage == pytest.approx(0.8, abs=0.04)
