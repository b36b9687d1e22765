"""Kernel PCA with the cosine kernel.

That kernel's feature map is known, x / |x|, so the projection is a plain matrix: a picture costs
one small product rather than a kernel row against every year.
"""

from dataclasses import dataclass

import numpy as np

from tdir_core.arrays import Floats, unit
from tdir_core.timeline.year_vectors import YearVectors


@dataclass(frozen=True)
class KernelPca:
    centre: Floats  # [d]
    axes: Floats  # [d, S]

    def project(self, vectors: Floats) -> Floats:
        """Unit vectors [n, d] -> [n, S]."""
        return vectors @ self.axes - self.centre @ self.axes


def fit_kernel_pca(prompts: YearVectors, dimensions: int) -> KernelPca:
    """The leading axes of the year vectors, each turned so that time runs forwards along it."""
    vectors = unit(prompts.vectors).astype(np.float64)
    centre = vectors.mean(axis=0)
    axes = np.linalg.svd(vectors - centre, full_matrices=False).Vh[:dimensions].T
    trend = (prompts.years - prompts.years.mean()) @ vectors @ axes
    axes = np.where(trend < 0, -axes, axes)
    return KernelPca(centre.astype(np.float32), np.ascontiguousarray(axes, dtype=np.float32))
