"""Kernel ridge regression whose cost is bounded, and shared between cross-validation folds."""

import numpy as np

from tdir_core.arrays import Floats, Ints, Mask


class KernelRidge:
    """Exact if every sample is a landmark, else Nyström's approximation.

    `kernel` [n, m] is between samples and landmarks; `landmark_rows` [m] says which samples those
    are. A prediction is a row of the kernel times the coefficients.
    """

    def __init__(self, kernel: Floats, landmark_rows: Ints, ridge: float) -> None:
        self.kernel, self._rows, self._ridge = kernel, landmark_rows, ridge
        self._exact = len(landmark_rows) == len(kernel)
        if not self._exact:
            jitter = 1e-3 * np.eye(len(landmark_rows))  # landmarks may be copies of each other
            self._normal = _gram(kernel) + ridge * kernel[landmark_rows] + jitter

    def solve(self, targets: Floats, leaving_out: Mask) -> Floats:
        """Coefficients [m, T] for `targets` [n, T], of which the rows left out are never read."""
        from scipy.linalg import cho_factor, cho_solve

        if self._exact:
            used = ~leaving_out[self._rows]
            system = self.kernel[self._rows[used]][:, used] + self._ridge * np.eye(used.sum())
            right = targets[self._rows[used]]
        else:
            used = np.ones(len(self._rows), bool)
            system = self._normal - _gram(self.kernel[leaving_out])
            right = self.kernel.T @ np.where(leaving_out[:, None], 0, targets).astype(np.float64)
        coefficients = np.zeros((len(used), targets.shape[1]), np.float32)
        coefficients[used] = cho_solve(cho_factor(system, overwrite_a=True), right)
        return coefficients


def _gram(kernel: Floats) -> Floats:
    # Double precision, as the normal equations square the kernel's condition number.
    wide = kernel.astype(np.float64)
    return wide.T @ wide
