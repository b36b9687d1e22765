"""The two ways to train a head: one that travels, and one for the archive that it came from."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from tdir_core.arrays import Floats
from tdir_core.errors import TdirError
from tdir_core.model.checkpoint import sealed
from tdir_core.model.correction import Corrections
from tdir_core.model.head import Head
from tdir_core.model.samples import Samples
from tdir_core.model.space import Space
from tdir_core.model.text_dater import encode_categories
from tdir_core.model.variants import FULL, Variant
from tdir_core.progress import Progress, silent

if TYPE_CHECKING:
    from tdir_core.vision.encoder import Encoder

FEWEST_DATES = 30
LEAST_SPAN_YEARS = 10


class TooFewDates(TdirError):
    """The dated photographs are too few, or too close together, to learn from."""


def check_dates(samples: Samples) -> None:
    distinct = len(np.unique(samples.groups))
    if distinct < FEWEST_DATES:
        copies = ", counting a batch or near-duplicates once" if distinct < len(samples) else ""
        raise TooFewDates(
            f"Too few dates to learn from: {distinct} dated photographs{copies}, and at least "
            f"{FEWEST_DATES} are needed. Estimates and ranges of many decades do not count."
        )
    first, last = np.quantile(samples.years, [0.05, 0.95])
    if last - first < LEAST_SPAN_YEARS:
        raise TooFewDates(
            f"The dates span too little to learn from: nine in ten lie in {first:.0f} to "
            f"{last:.0f}, and they must span at least {LEAST_SPAN_YEARS} years."
        )


def can_train(samples: Samples) -> bool:
    try:
        check_dates(samples)
    except TooFewDates:
        return False
    return True


def portable_head(
    start: Head, samples: Samples, seed: int = 0, progress: Progress = silent
) -> Head:
    """A head for other people's archives: `start`'s years, and a space trained on the samples."""
    space = space_for(start, samples, FULL, seed, progress)
    record = {**start.trained_on, **_record(samples, seed)}
    return sealed(replace(start.uncorrected(), name="tdir", space=space, trained_on=record))


def archive_head(
    start: Head,
    samples: Samples,
    corrections: Corrections,
    seed: int = 0,
    progress: Progress = silent,
) -> Head:
    """A head for the archive that `samples` come from, with the corrections fitted to them."""
    # Without a text tower the proxies were trained with the backbone, and belong to it.
    space = space_for(start, samples, FULL, seed, progress) if start.prompts else start.space
    head = replace(start.uncorrected(), name="learned", space=space, corrections=corrections)
    return sealed(replace(head, trained_on=_record(samples, seed)))


def space_for(
    start: Head, samples: Samples, variant: Variant, seed: int, progress: Progress = silent
) -> Space:
    from tdir_core.model.training.proxies import train_space

    return train_space(
        samples,
        start.categories,
        start.prompts,
        start.calendar,
        variant=variant,
        seed=seed,
        progress=progress,
    )


def with_categories(head: Head, names: set[str], encoder: Encoder) -> Head:
    """A starting point that also has these categories. Its space is yet to be trained."""
    new = sorted(names - set(head.categories))
    if not new or head.prompts is None:
        return head
    vectors: Floats = np.concatenate([head.prompts.categories, encode_categories(encoder, new)])
    prompts = replace(head.prompts, categories=vectors)
    return replace(head, categories=(*head.categories, *new), prompts=prompts)


def _record(samples: Samples, seed: int) -> dict[str, Any]:
    return {
        "photographs": len(samples),
        "objects": len(samples.objects),
        "years": [int(samples.year_from.min()), int(samples.year_to.max())],
        "collections": dict(Counter(samples.collections.tolist()).most_common(50)),
        "seed": seed,
    }
