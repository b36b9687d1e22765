"""What the proxies are trained on: entries in pairs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tdir_core.arrays import Floats, Ints, unit
from tdir_core.errors import TdirError
from tdir_core.model.periods import Calendar, blur
from tdir_core.model.samples import Samples
from tdir_core.model.text_dater import Prompts

_LABEL_BLUR_YEARS = 2.5  # 1954 and 1955 look alike, though a period's edge parts them
_ANCHOR_SHARE = 0.15
# How far a real crop lies from the centre along its category's prompt, and along its year's.
_CATEGORY_REACH, _PERIOD_REACH = 0.3, 0.2


def balancing_weights(*labels: Ints) -> Floats:
    """[n]: weights that go half way, in logarithms, to making each of `labels` [n] uniform."""
    return np.prod([np.bincount(each)[each] ** -0.5 for each in labels], axis=0)


def draw_pairs(
    categories: Ints, periods: Ints, weights: Floats, count: int, rng: np.random.Generator
) -> Ints:
    """[count, 2] indices. Both ends are drawn in proportion to `weights` [n]."""
    members = [np.flatnonzero(categories == category) for category in np.unique(categories)]
    pairable = [rows for rows in members if np.ptp(periods[rows]) > 0]
    if not pairable:
        raise TdirError("Training needs a category that is seen in two different periods.")
    rows = np.concatenate(pairable)
    firsts = _draw(rows, weights, count, rng)
    seconds = np.empty_like(firsts)
    for rows in pairable:
        mine = np.flatnonzero(categories[firsts] == categories[rows[0]])
        for period in np.unique(periods[firsts[mine]]):
            slots = mine[periods[firsts[mine]] == period]
            seconds[slots] = _draw(rows[periods[rows] != period], weights, len(slots), rng)
    return np.column_stack([firsts, seconds])


def _draw(rows: Ints, weights: Floats, count: int, rng: np.random.Generator) -> Ints:
    return rng.choice(rows, count, p=weights[rows] / weights[rows].sum())


@dataclass(frozen=True, eq=False)
class TrainingSet:
    features: Floats  # [n, d]
    contexts: Floats  # [n, d]
    categories: Ints  # [n]
    periods: Floats  # [n, P]: soft labels
    weights: Floats  # [n]: the chance of being drawn


def training_set(
    samples: Samples, categories: Sequence[str], prompts: Prompts | None, calendar: Calendar
) -> TrainingSet:
    numbers = {name: number for number, name in enumerate(categories)}
    features, owners = samples.objects, samples.owners
    labels = np.array([numbers[name] for name in samples.categories], np.int64)
    if prompts:
        # A whole photograph is an entry too, of the category that the text finds in it.
        features = np.concatenate([features, samples.photographs])
        owners = np.concatenate([owners, np.arange(len(samples))])
        labels = np.concatenate([labels, (samples.photographs @ prompts.categories.T).argmax(1)])
    weights = balancing_weights(
        labels, samples.collection_numbers[owners], calendar.period_index(samples.years)[owners]
    )
    real = TrainingSet(
        features,
        samples.photographs[owners],
        labels,
        _soft_periods(samples.labels(calendar), calendar)[owners],
        weights / weights.sum(),
    )
    return _with_anchors(real, prompts, calendar) if prompts else real


def _with_anchors(real: TrainingSet, prompts: Prompts, calendar: Calendar) -> TrainingSet:
    """Add a made-up entry for each category in each period, so that none is left untrained."""
    starts = calendar.periods
    categories, periods = np.indices((len(prompts.categories), len(starts))).reshape(2, -1)
    what = _CATEGORY_REACH * unit(prompts.categories - prompts.categories.mean(axis=0))
    when = _PERIOD_REACH * unit(
        prompts.timeline[np.clip(starts + 2, calendar.first, calendar.last) - calendar.first]
    )
    features = real.features.mean(axis=0) + what[categories] + when[periods]
    contexts = real.contexts.mean(axis=0) + when[periods]
    labels = _soft_periods(calendar.range_curves(starts, starts + 4), calendar)
    anchor_weights = np.full(len(features), _ANCHOR_SHARE / len(features))
    return TrainingSet(
        np.concatenate([real.features, features]),
        np.concatenate([real.contexts, contexts]),
        np.concatenate([real.categories, categories]),
        np.concatenate([real.periods, labels[periods]]),
        np.concatenate([(1 - _ANCHOR_SHARE) * real.weights, anchor_weights]),
    )


def _soft_periods(curves: Floats, calendar: Calendar) -> Floats:
    return calendar.by_period(blur(curves, _LABEL_BLUR_YEARS))
