"""How well each kind of object tells the date by itself, and how fast it changes."""

from collections.abc import Sequence

import numpy as np

from tdir_core.arrays import Floats
from tdir_core.model.samples import Samples

_FOLDS = 5
_RIDGE = 1.0
_PACE_PRIOR_OBJECTS = 30  # a category with this many objects is half trusted


def held_out_object_years(samples: Samples) -> Floats:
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


def category_paces(samples: Samples, categories: Sequence[str]) -> Floats:
    """[C]: years of apparent change for each year that passes, relative to all objects'."""
    predicted, years = held_out_object_years(samples), samples.years[samples.owners]
    overall = _slope(years, predicted)
    paces = np.ones(len(categories), np.float32)
    if overall <= 0:
        return paces
    for number, name in enumerate(categories):
        own = samples.categories == name
        trust = own.sum() / (own.sum() + _PACE_PRIOR_OBJECTS)
        paces[number] += trust * (_slope(years[own], predicted[own]) / overall - 1)
    return np.clip(paces, 0.5, 2)


def _slope(years: Floats, predicted: Floats) -> float:
    if len(years) < 2:
        return 0.0
    return float((years - years.mean()) @ predicted / (len(years) * years.var() + 1e-9))
