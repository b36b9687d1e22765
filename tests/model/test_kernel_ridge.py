import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge as Reference

from tdir_core.model.kernel_ridge import KernelRidge


@pytest.mark.parametrize(("landmarks", "tolerance"), [(80, 1e-4), (40, 0.02)])
def test_a_fold_is_predicted_as_by_a_model_that_never_saw_it(landmarks, tolerance):
    rng = np.random.default_rng(0)
    points = rng.uniform(size=(80, 2))
    kernel = np.exp(-((points[:, None] - points) ** 2).sum(axis=2))
    targets, held = np.sin(3 * points), np.arange(80) % 4 == 0
    reference = Reference(alpha=0.2, kernel="precomputed").fit(
        kernel[~held][:, ~held], targets[~held]
    )
    targets[held] = np.nan
    rows = rng.permutation(80)[:landmarks]
    found = kernel[held][:, rows] @ KernelRidge(kernel[:, rows], rows, 0.2).solve(targets, held)
    assert found == pytest.approx(reference.predict(kernel[held][:, ~held]), abs=tolerance)
