"""The paper's ways to date a picture, by name, and its tables that compare them.

>>> from tdir_core.timeline.year_vectors import encode_years
>>> prompts = encode_years(encoder, "a photograph taken in {year}")
>>> fit_method("bezier", prompts).date(encoder.encode_pictures(images))
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np

from tdir_core.arrays import Floats
from tdir_core.errors import TdirError
from tdir_core.progress import Progress, silent
from tdir_core.timeline.bezier import SUBSPACE, fit_bezier, fit_kernel_pca
from tdir_core.timeline.metrics import (
    Order,
    mean_absolute_error,
    measure_order,
    time_adaptive_accuracy,
)
from tdir_core.timeline.umap_timeline import TRIALS, UmapSettings, fit_umap_timeline, tune_umap
from tdir_core.timeline.year_vectors import (
    DEFAULT_FIRST_YEAR,
    DEFAULT_PROMPT,
    PAPER_PROMPTS,
    YearVectors,
    encode_years,
    read_prompt,
)

if TYPE_CHECKING:
    from tdir_core.vision.encoder import Encoder

_TIMINGS = 5


@dataclass(frozen=True)
class TimeProbe:
    prompts: YearVectors

    def date(self, pictures: Floats) -> Floats:
        """[n, d] -> years [n]."""
        best = np.argmax(pictures @ self.prompts.vectors.T, axis=1)
        return self.prompts.years[best].astype(np.float32)


class Timeline(Protocol):
    def date(self, pictures: Floats) -> Floats:
        """Unit picture vectors [n, d] -> years [n]."""


@dataclass(frozen=True)
class Method:
    description: str
    fit: Callable[[YearVectors, Progress], Timeline]


def _bezier(dimensions: int | None, interpolate: bool) -> Method:
    space = f"{dimensions} kernel PCA dimensions" if dimensions else "the encoder's space"
    return Method(
        f"Bézier curve in {space}, {'interpolated' if interpolate else 'nearest year'}",
        lambda prompts, _: fit_bezier(prompts, dimensions, interpolate),
    )


METHODS = {
    "probe": Method("Time probing", lambda prompts, _: TimeProbe(prompts)),
    "umap": Method(
        "UMAP tuned with TPE, nearest year",
        lambda prompts, progress: tune_umap(prompts, progress=progress),
    ),
    "bezier": _bezier(SUBSPACE, interpolate=False),
    "bezier-interpolated": _bezier(SUBSPACE, interpolate=True),
    "bezier-full": _bezier(None, interpolate=False),
    "bezier-full-interpolated": _bezier(None, interpolate=True),
}


def fit_method(name: str, prompts: YearVectors, progress: Progress = silent) -> Timeline:
    if name not in METHODS:
        raise TdirError(f"There is no dating method {name!r}. Choose from {', '.join(METHODS)}.")
    return METHODS[name].fit(prompts, progress)


@dataclass(frozen=True, kw_only=True)
class Accuracy:
    name: str
    mae: float
    tai: float
    milliseconds: float  # to date one picture that is already encoded
    predicted: Floats  # [n], for those who average by collection


def compare_orders(
    prompts: YearVectors, trials: int = TRIALS, progress: Progress = silent
) -> dict[str, Order]:
    """How well each way of drawing a line through the year vectors keeps the calendar's order."""
    lines = {
        "kpca": fit_kernel_pca(prompts, 1).project(prompts.vectors)[:, 0],
        "umap": tune_umap(prompts, trials, progress).positions,
        "umap_untuned": fit_umap_timeline(prompts, UmapSettings()).positions,
        "bezier": fit_bezier(prompts).positions,
        "bezier_full": fit_bezier(prompts, dimensions=None).positions,
    }
    return {name: measure_order(line, prompts.years) for name, line in lines.items()}


def compare_methods(
    prompts: YearVectors,
    pictures: Floats,
    years: Floats,
    names: Iterable[str] = METHODS,
    progress: Progress = silent,
) -> list[Accuracy]:
    """Date `pictures` [n, d], whose true `years` [n] are known, by each named method."""
    return [_score(name, fit_method(name, prompts, progress), pictures, years) for name in names]


def compare_prompts(
    encoder: Encoder,
    pictures: Floats,
    years: Floats,
    prompts: Iterable[str] = (*PAPER_PROMPTS, DEFAULT_PROMPT),
    first: int = DEFAULT_FIRST_YEAR,
    last: int | None = None,
    progress: Progress = silent,
) -> list[Accuracy]:
    """Date `pictures` [n, d], whose true `years` [n] are known, by probing with each prompt."""
    return [
        _score(text, TimeProbe(encode_years(encoder, text, first, last, progress)), pictures, years)
        for text in [read_prompt(prompt) for prompt in prompts]
    ]


def _score(name: str, timeline: Timeline, pictures: Floats, years: Floats) -> Accuracy:
    predicted = timeline.date(pictures)
    seconds = []
    for _ in range(_TIMINGS):
        start = time.perf_counter()
        timeline.date(pictures[:1])
        seconds.append(time.perf_counter() - start)
    return Accuracy(
        name=name,
        mae=mean_absolute_error(predicted, years),
        tai=time_adaptive_accuracy(predicted, years),
        milliseconds=1000 * min(seconds),
        predicted=predicted,
    )
