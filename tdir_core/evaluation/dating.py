"""How good a set of year curves is, on the same three galleries as search."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING

import numpy as np

from tdir_core.arrays import Floats, Ints
from tdir_core.evaluation.gallery import (
    TRAINING_SET,
    UNSEEN_COLLECTIONS,
    UNSEEN_PHOTOGRAPHS,
    Spread,
)
from tdir_core.model.head import Head
from tdir_core.model.object_dates import CategoryDatingScore, score_categories
from tdir_core.model.ranges import year_and_range
from tdir_core.model.samples import Samples
from tdir_core.model.training.own_dates import correct
from tdir_core.model.training.recipes import can_train
from tdir_core.progress import Progress, silent
from tdir_core.timeline.metrics import mean_absolute_error, time_adaptive_accuracy

if TYPE_CHECKING:
    from tdir_core.timeline.methods import Accuracy
    from tdir_core.vision.encoder import Encoder

_COVERAGES = (0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
_MOST_COLLECTIONS = 20
_FEWEST_IN_A_COLLECTION = 10


@dataclass(frozen=True, kw_only=True)
class DatingScores:
    photographs: int
    error: float  # mean absolute, in years, of the median against the middle of the true range
    bias: float  # above 0: dated too late
    within_5: float
    tai: float
    coverage: float  # of the 80% range
    width: float  # its mean length in years


@dataclass(frozen=True)
class Coverage:
    promised: float
    observed: float


def score_dating(curves: Floats, years: Ints, true_years: Floats) -> DatingScores:
    year, low, high = year_and_range(curves, years)
    return DatingScores(
        photographs=len(curves),
        error=mean_absolute_error(year, true_years),
        bias=float(np.mean(year - true_years)),
        within_5=float(np.mean(abs(year - true_years) <= 5)),
        tai=time_adaptive_accuracy(year, true_years),
        coverage=float(np.mean((low <= true_years) & (true_years <= high))),
        width=float(np.mean(high - low)),
    )


def scores_by(
    labels: np.ndarray, curves: Floats, years: Ints, true_years: Floats
) -> dict[str, DatingScores]:
    """Scores for each value of `labels` [n], in order."""
    return {
        str(label): score_dating(curves[labels == label], years, true_years[labels == label])
        for label in np.unique(labels)
    }


def scores_by_decade(curves: Floats, years: Ints, true_years: Floats) -> dict[str, DatingScores]:
    return scores_by((true_years // 10 * 10).astype(int), curves, years, true_years)


def calibration(curves: Floats, years: Ints, true_years: Floats) -> list[Coverage]:
    found = []
    for promised in _COVERAGES:
        _, low, high = year_and_range(curves, years, promised)
        found.append(Coverage(promised, float(np.mean((low <= true_years) & (true_years <= high)))))
    return found


@dataclass(frozen=True, kw_only=True)
class GalleryScores:
    """Dating on one gallery, over all of its photographs."""

    gallery: str
    scores: DatingScores
    error_over_seeds: Spread
    by_decade: dict[str, DatingScores]
    calibration: list[Coverage]


@dataclass(frozen=True, kw_only=True)
class CollectionScores:
    name: str
    guess_error: float  # of always answering its median year
    left_out: DatingScores | None  # by the head before it learns from this archive
    learned: DatingScores | None  # held out, after learning from this collection alone
    learned_error: Spread | None


@dataclass(frozen=True, kw_only=True)
class DatingStudy:
    galleries: list[GalleryScores]
    collections: list[CollectionScores]
    left_out: DatingScores | None  # the mean over collections, each counting equally
    category_scores: list[CategoryDatingScore]


@dataclass(frozen=True, kw_only=True)
class MethodScores:
    """Means over collections, each counting equally."""

    name: str
    error: float
    tai: float
    milliseconds: float  # for one picture that is already encoded


def study_dating(
    samples: Samples, start: Head, seeds: int, progress: Progress = silent
) -> DatingStudy:
    close, text_dater = samples.measurable, start.text_dater
    names = _largest_collections(samples)
    steps = seeds + len(names)
    trained, held_out = [], []
    for seed in range(seeds):
        progress("Measuring dates", seed, steps)
        corrected = correct(start, samples, seed=seed)
        learned_head = replace(start, corrections=corrected.corrections)
        trained.append(learned_head.year_curves(samples.photographs, samples.closer)[close])
        held_out.append(corrected.curves[close])
    unlearned = start.year_curves(samples.photographs, samples.closer)
    galleries = [
        _score_gallery(TRAINING_SET, trained, start.years, samples.years[close]),
        _score_gallery(UNSEEN_PHOTOGRAPHS, held_out, start.years, samples.years[close]),
    ]

    collections, foreign_curves, foreign_years = [], [], []
    for done, name in enumerate(names, seeds):
        progress("Measuring dates", done, steps)
        truth = samples.years[close & (samples.collections == name)]
        left_out = None
        if text_dater:
            foreign_curves.append(unlearned[close & (samples.collections == name)])
            foreign_years.append(truth)
            left_out = score_dating(foreign_curves[-1], start.years, truth)
        learned = _learned_alone(samples.subset(samples.collections == name), start, seeds)
        guess = mean_absolute_error(np.median(truth), truth)
        spread = Spread.of([each.error for each in learned]) if learned else None
        collections.append(
            CollectionScores(
                name=name,
                guess_error=guess,
                left_out=left_out,
                learned=_mean(learned),
                learned_error=spread,
            )
        )
    if foreign_curves:
        pooled = [np.concatenate(foreign_curves)]
        galleries.append(
            _score_gallery(UNSEEN_COLLECTIONS, pooled, start.years, np.concatenate(foreign_years))
        )
    progress("Measuring dates", steps, steps)
    mean = _mean([each.left_out for each in collections if each.left_out])
    return DatingStudy(
        galleries=galleries,
        collections=collections,
        left_out=mean,
        category_scores=score_categories(samples),
    )


def study_timelines(
    samples: Samples, encoder: Encoder, progress: Progress = silent
) -> tuple[list[MethodScores], list[MethodScores]]:
    """A row for each of the paper's methods, and one for each of its prompts."""
    from tdir_core.timeline.methods import compare_methods, compare_prompts
    from tdir_core.timeline.year_vectors import encode_years

    close = samples.subset(samples.measurable)
    members = [close.collections == name for name in _largest_collections(samples)]
    members = members or [np.ones(len(close), bool)]

    def by_collection(row: Accuracy) -> MethodScores:
        error, tai = (
            float(np.mean([measure(row.predicted[own], close.years[own]) for own in members]))
            for measure in (mean_absolute_error, time_adaptive_accuracy)
        )
        return MethodScores(name=row.name, error=error, tai=tai, milliseconds=row.milliseconds)

    years = encode_years(encoder, progress=progress)
    methods = compare_methods(years, close.photographs, close.years, progress=progress)
    prompts = compare_prompts(encoder, close.photographs, close.years, progress=progress)
    return [by_collection(row) for row in methods], [by_collection(row) for row in prompts]


def _largest_collections(samples: Samples) -> list[str]:
    names, counts = np.unique(samples.collections[samples.measurable], return_counts=True)
    largest = np.argsort(-counts, kind="stable")[:_MOST_COLLECTIONS]
    return sorted(str(names[i]) for i in largest if counts[i] >= _FEWEST_IN_A_COLLECTION)


def _learned_alone(own: Samples, start: Head, seeds: int) -> list[DatingScores]:
    if not can_train(own):
        return []
    curves = (correct(start, own, seed=seed).curves[own.measurable] for seed in range(seeds))
    return [score_dating(each, start.years, own.years[own.measurable]) for each in curves]


def _score_gallery(
    gallery: str, curves_by_seed: list[Floats], years: Ints, truth: Floats
) -> GalleryScores:
    """Tables are of the first seed; the error's spread is over all."""
    errors = Spread.of([score_dating(curves, years, truth).error for curves in curves_by_seed])
    first = curves_by_seed[0]
    return GalleryScores(
        gallery=gallery,
        scores=score_dating(first, years, truth),
        error_over_seeds=errors,
        by_decade=scores_by_decade(first, years, truth),
        calibration=calibration(first, years, truth),
    )


def _mean(scores: list[DatingScores]) -> DatingScores | None:
    if not scores:
        return None
    names = [field.name for field in fields(DatingScores)]
    means = {name: np.mean([getattr(each, name) for each in scores]).item() for name in names}
    return DatingScores(**means | {"photographs": round(means["photographs"])})
