import numpy as np

from tdir_core.arrays import unit
from tests.model.world import make_samples


def test_copies_and_scans_of_one_item_share_a_fold():
    samples = make_samples(40)
    samples.photographs[7] = unit(samples.photographs[3] + 0.01)
    samples.items[20] = samples.items[7]
    for seed in range(10):
        folds = samples.folds(5, seed)
        assert folds[3] == folds[7] == folds[20]
        assert set(folds) == set(range(5))


def test_a_subset_keeps_each_object_with_its_photograph():
    samples = make_samples(10)
    odd = samples.subset(np.arange(10) % 2 == 1)
    assert odd.ids[odd.owners].tolist() == [2, 2, 4, 4, 6, 6, 8, 8, 10, 10]
    assert (odd.objects[2] == samples.objects[6]).all()
