"""How well each kind of object, cut out of its photograph, tells the date."""

from dataclasses import dataclass

import numpy as np

from tdir_core.arrays import Floats
from tdir_core.model.samples import Samples

_FOLDS = 5
_RIDGE = 1.0
_FEWEST_OBJECTS = 15


@dataclass(frozen=True, kw_only=True)
class CategoryDatingScore:
    category: str
    objects: int
    error: float
    guess_error: float  # of always answering the median year of that category's objects

    @property
    def gain(self) -> float:
        """The share of a guess's error that looking at the object saves."""
        return 1 - self.error / (self.guess_error + 1e-9)


def score_categories(samples: Samples) -> list[CategoryDatingScore]:
    """The categories with enough objects, those that beat a guess by most first."""
    predicted, years = _held_out_years(samples), samples.years[samples.owners]
    found = []
    for category in np.unique(samples.categories):
        own = (samples.categories == category) & samples.measurable[samples.owners]
        if own.sum() >= _FEWEST_OBJECTS:
            error, guess = (
                float(np.abs(answer - years[own]).mean())
                for answer in (predicted[own], np.median(years[own]))
            )
            found.append(
                CategoryDatingScore(
                    category=str(category), objects=int(own.sum()), error=error, guess_error=guess
                )
            )
    return sorted(found, key=lambda each: -each.gain)


def _held_out_years(samples: Samples) -> Floats:
    """[m]: each object's year from its crop alone, by ridge regression on the other folds."""
    if not len(samples.objects):
        return np.zeros(0)
    folds = samples.folds(_FOLDS, seed=0)[samples.owners]
    crops = samples.objects - samples.objects.mean(axis=0)
    years = samples.years[samples.owners]
    normal = crops.T @ crops + _RIDGE * np.eye(crops.shape[1])
    predicted = np.zeros(len(crops))
    for held in (folds == fold for fold in np.unique(folds)):
        mean = years[~held].mean() if (~held).any() else samples.years.mean()
        right = np.where(held, 0, years - mean).astype(np.float32) @ crops
        slope = np.linalg.solve(normal - crops[held].T @ crops[held], right)
        predicted[held] = mean + crops[held] @ slope
    return predicted
