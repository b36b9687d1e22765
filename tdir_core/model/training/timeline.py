"""Fitting a text timeline to dated photographs of many collections: its prompts, and its ranges.

Only one weight for each prompt touches the years. Anything freer learns the collections' mounts
and scanners.
"""

from dataclasses import replace

import numpy as np

from tdir_core.arrays import Floats, Ints, softmax, unit
from tdir_core.model.opinions import fit_weights
from tdir_core.model.periods import Calendar
from tdir_core.model.ranges import Familiarity, conformal_sharpness, quantile_years, shares_around
from tdir_core.model.samples import Samples
from tdir_core.model.text_dater import TextDater, log_prior

ERA_YEARS = 20
# How blind to medium and subject a timeline is; `benchmarks.portable_dating --variants` compares.
BLINDNESS, CLOSER_BLINDNESS = 0.0, 0.5

_USUAL_SCALE = 1.3  # of all prompts together
_SOFTENING = 0.75  # a flatter curve has a better median; its range is calibrated afterwards
_STIFFNESS = 4.0  # against one observation for each collection
_WINDOW_YEARS = 15
_FEWEST_IN_A_WINDOW = 1.0  # collections' worth, below which the width is mostly that of all years
_MISSED = 0.18  # a little under a fifth, as ranges are to hold on collections that were not seen
_LANDMARKS = 256


def weigh_prompts(
    lines: Floats, samples: Samples, calendar: Calendar, blindness: float = BLINDNESS
) -> TextDater:
    """The mix of the prompts in `encode_lines` under which the samples' dates are likeliest."""
    lines = lines[:-1] - np.float32(blindness) * lines[-1]
    count, prior = len(lines), log_prior(calendar.years)
    opinions = samples.photographs @ lines.reshape(-1, lines.shape[2]).T
    opinions = np.column_stack([opinions, np.tile(prior, (len(samples), 1))])
    weights = fit_weights(
        opinions.reshape(len(samples), count + 1, -1),
        samples.labels(calendar),
        _counts(samples, 10, np.exp(log_prior(samples.years))),
        usual=np.array([*[_USUAL_SCALE / count] * count, 1]),
        stiffness=np.array([*[_STIFFNESS] * count, 1e9]),  # the prior keeps its weight
    )
    directions = _SOFTENING * np.tensordot(weights[:-1], lines, 1)
    return TextDater(directions.astype(np.float32), calendar=calendar)


def calibrate(dater: TextDater, samples: Samples, seed: int = 0) -> TextDater:
    """Fit how far a range reaches each way, for each estimated year. No year moves.

    Every era counts alike, so that ranges also hold in those of which archives have little.
    """
    calendar, counts = dater.calendar, _counts(samples, ERA_YEARS, np.ones(len(samples)))
    curves = softmax(dater.logits(samples.photographs))
    apart = calendar.years[:, None] - quantile_years(curves, calendar.years, [0.5])[0]
    near = np.exp(-0.5 * (apart / _WINDOW_YEARS) ** 2) + _FEWEST_IN_A_WINDOW / counts.sum()
    sides = shares_around(curves, calendar, samples.years)
    tails = np.stack([conformal_sharpness(side, counts * near, _MISSED / 2) for side in sides])
    landmarks, familiarity = _landmarks(samples, np.random.default_rng(seed))
    return replace(dater, sharpness=1.0, tails=tails, landmarks=landmarks, familiarity=familiarity)


def _counts(samples: Samples, span: int, wanted: Floats) -> Floats:
    """[n], adding up to the number of collections. Spans of years count as `wanted` [n] says.

    A collection's photographs of one period count as little more than one.
    """
    collections = samples.collection_numbers
    cells = np.unique(collections * 1000 + samples.years // 5, return_inverse=True)[1]
    counts = 1 / (np.bincount(cells)[cells] + 3)
    counts /= np.sqrt(np.bincount(collections, counts))[collections]
    spans = np.unique(samples.years // span, return_inverse=True)[1]
    totals = np.bincount(spans, counts)
    counts *= wanted / (totals[spans] + 0.3 * totals.mean())
    return counts * (collections.max() + 1) / counts.sum()


def _landmarks(samples: Samples, rng: np.random.Generator) -> tuple[Floats, Familiarity]:
    """Set so that all but the oddest photographs of an unseen collection count as familiar."""
    photographs, collections = samples.photographs, samples.collection_numbers
    weights = 1 / np.bincount(collections)[collections]
    count = max(1, min(_LANDMARKS, len(photographs) // 4))
    seeds = rng.choice(len(photographs), count, replace=False, p=weights / weights.sum())
    # Means of neighbourhoods, so that no landmark is one photograph's own vector.
    nearest: Ints = np.argsort(-photographs[seeds] @ photographs.T, axis=1)[:, :4]
    landmarks = unit(photographs[nearest].mean(axis=1))
    cosines = photographs @ landmarks.T
    foreign = collections[:, None] != collections[seeds]
    if foreign.any(axis=1).all():
        cosines[~foreign] = -1
    familiar = float(np.quantile(cosines.max(axis=1), 0.01))
    return landmarks, Familiarity(strange=familiar - 0.1, familiar=familiar)
