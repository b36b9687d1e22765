"""The paper's ways to date a picture, by name.

>>> prompts = encode_years(encoder, "a photograph taken in {year}")
>>> fit_method("bezier", prompts).date(encoder.encode_pictures(images))
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from tdir_core.arrays import Floats
from tdir_core.errors import TdirError
from tdir_core.progress import Progress, silent
from tdir_core.timeline.bezier import SUBSPACE, fit_bezier
from tdir_core.timeline.probing import TimeProbe
from tdir_core.timeline.umap_timeline import tune_umap
from tdir_core.timeline.year_vectors import YearVectors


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
