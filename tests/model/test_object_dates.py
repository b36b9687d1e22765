import numpy as np

from tdir_core.evaluation.dating import witnesses
from tdir_core.model.object_dates import category_paces
from tests.model.world import CATEGORIES, make_samples


def test_an_object_that_never_changes_is_slow_and_a_poor_witness():
    samples = make_samples(300)
    samples.objects[samples.categories == "boat", 6:12] = 0
    car, hat, boat, never_seen = category_paces(samples, CATEGORIES)
    assert boat < 0.6 < 1.2 < min(car, hat)
    assert never_seen == 1
    worst = witnesses(samples)[-1]
    assert worst.category == "boat"
    assert np.isclose(worst.error, worst.guess_error, rtol=0.15)
