"""Dating by the text timeline alone: the prior that travels from one archive to the next."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from tdir_core.arrays import Floats, Ints, unit
from tdir_core.model.calibration import Familiarity, conformal_sharpness, sharpen
from tdir_core.model.periods import YEARS
from tdir_core.model.probability import log_sigmoid, softmax
from tdir_core.model.prompts import Prompts

_STRANGE_SHARPNESS = 0.6
_LANDMARKS = 256
_MOST_CALIBRATED = 10_000

# Archives hold photographs of any year alike, but few from before 1875 or after 2010.
_LOG_PRIOR = (log_sigmoid((YEARS - 1875) / 10) + log_sigmoid((2010 - YEARS) / 10)).astype("f4")


@dataclass(frozen=True)
class TextDater:
    directions: Floats  # [Y, d]
    sharpness: float = 1.0
    landmarks: Floats | None = None  # [m, d]; this and the next are None until calibrated
    familiarity: Familiarity | None = None  # of the cosine to the nearest landmark

    @classmethod
    def from_prompts(cls, prompts: Prompts) -> "TextDater":
        return cls(prompts.logit_scale * prompts.timeline)

    def logits(self, features: Floats) -> Floats:
        """[n, d] -> [n, Y], uncalibrated."""
        return features @ self.directions.T + _LOG_PRIOR

    def curves(self, photographs: Floats) -> Floats:
        """[n, d] -> the probability of each year [n, Y]."""
        familiar: Floats = np.ones(len(photographs))
        if self.landmarks is not None and self.familiarity:
            familiar = self.familiarity.of((photographs @ self.landmarks.T).max(axis=1))
        widest = min(_STRANGE_SHARPNESS, self.sharpness / 2)
        sharpness = widest + (self.sharpness - widest) * familiar
        return sharpen(softmax(self.logits(photographs)), sharpness)

    def calibrated(
        self, photographs: Floats, true_years: Floats, collections: Ints, seed: int = 0
    ) -> "TextDater":
        """Fit the ranges' width, each collection counting equally. No year moves.

        The timeline never saw a photograph, so every one of these is held out.
        """
        rng = np.random.default_rng(seed)
        kept = rng.permutation(len(photographs))[:_MOST_CALIBRATED]
        photographs, collections = photographs[kept], collections[kept]
        weights = 1 / np.bincount(collections)[collections]
        curves = softmax(self.logits(photographs))
        sharpness = conformal_sharpness(partial(sharpen, curves), true_years[kept], weights)
        return TextDater(
            self.directions, sharpness, *_landmarks(photographs, collections, weights, rng)
        )


def _landmarks(
    photographs: Floats, collections: Ints, weights: Floats, rng: np.random.Generator
) -> tuple[Floats, Familiarity]:
    """Set so that all but the oddest photographs of an unseen collection count as familiar."""
    count = max(1, min(_LANDMARKS, len(photographs) // 4))
    seeds = rng.choice(len(photographs), count, replace=False, p=weights / weights.sum())
    # Means of neighbourhoods, so that no landmark is one photograph's own vector.
    nearest = np.argsort(-photographs[seeds] @ photographs.T, axis=1)[:, :4]
    landmarks = unit(photographs[nearest].mean(axis=1))
    cosines = photographs @ landmarks.T
    foreign = collections[:, None] != collections[seeds]
    if foreign.any(axis=1).all():
        cosines[~foreign] = -1
    familiar = float(np.quantile(cosines.max(axis=1), 0.01))
    return landmarks, Familiarity(strange=familiar - 0.1, familiar=familiar)
