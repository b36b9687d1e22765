"""Time probing (equation 1): a picture is from the year whose prompt it most resembles."""

from dataclasses import dataclass

import numpy as np

from tdir_core.arrays import Floats
from tdir_core.timeline.year_vectors import YearVectors


@dataclass(frozen=True)
class TimeProbe:
    prompts: YearVectors

    def date(self, pictures: Floats) -> Floats:
        """[n, d] -> years [n]."""
        best = np.argmax(pictures @ self.prompts.vectors.T, axis=1)
        return self.prompts.years[best].astype(np.float32)
