"""Training the TDIR space on frozen features. Seconds on a CPU, and the same for the same seed."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from tdir_core.arrays import Floats, unit
from tdir_core.model.loss import Side, TdirLoss
from tdir_core.model.periods import Calendar
from tdir_core.model.samples import Samples
from tdir_core.model.space import DIMENSIONS, Space, main_axes
from tdir_core.model.text_dater import Prompts
from tdir_core.model.training.pairs import TrainingSet, draw_pairs, training_set
from tdir_core.model.variants import FULL, Variant
from tdir_core.progress import Progress, silent

_PAIRS_A_STEP = 128
_FEWEST_STEPS, _MOST_STEPS = 30, 400
_LEARNING_RATE = 3e-3
_WEIGHT_DECAY = 0.05
_DROPOUT = 0.2
_FEATURE_AXES, _CONTEXT_AXES = 224, 96


def train_space(
    samples: Samples,
    categories: Sequence[str],
    prompts: Prompts | None,
    calendar: Calendar,
    *,
    variant: Variant = FULL,
    seed: int = 0,
    progress: Progress = silent,
) -> Space:
    """`categories` must name every object in `samples`; with `prompts` it may name more."""
    entries = training_set(samples, categories, prompts, calendar)
    # The layer is trained on principal components and then folded into one with them, which
    # makes a step five times cheaper and keeps it from memorising noise.
    centre, own_axes = _components(entries.features, _FEATURE_AXES)
    context_centre, context_axes = _components(entries.contexts, _CONTEXT_AXES)
    inputs = np.column_stack(
        [(entries.features - centre) @ own_axes, (entries.contexts - context_centre) @ context_axes]
    )
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        layer = nn.Linear(inputs.shape[1], DIMENSIONS)
        loss = TdirLoss(len(categories), len(calendar.periods), variant=variant)
        _optimise(layer, loss, inputs, entries, np.random.default_rng(seed), progress)

    weight, bias, category_proxies, period_proxies = (
        parameter.detach().numpy()
        for parameter in (layer.weight, layer.bias, loss.category_proxies, loss.period_proxies)
    )
    own, context = np.split(weight.T, [own_axes.shape[1]])
    projection = np.concatenate([own_axes @ own, context_axes @ context])
    some = slice(None, None, 1 + len(inputs) // 5000)
    residuals = inputs[some] @ weight.T + bias - category_proxies[entries.categories[some]]
    return Space(
        projection=projection,
        offset=bias - np.concatenate([centre, context_centre]) @ projection,
        category_proxies=category_proxies,
        period_proxies=unit(period_proxies),
        residual_length=float(np.linalg.norm(residuals, axis=1).mean()),
        objects_seen=np.array([(samples.categories == name).sum() for name in categories], "f4"),
        centre=centre,
        period_axes=_period_axes(entries),
    )


def _optimise(
    layer: nn.Linear,
    loss: TdirLoss,
    inputs: Floats,
    entries: TrainingSet,
    rng: np.random.Generator,
    progress: Progress,
) -> None:
    steps = int(np.clip(len(inputs) // 20, _FEWEST_STEPS, _MOST_STEPS))
    pairs = draw_pairs(
        entries.categories, entries.periods.argmax(1), entries.weights, steps * _PAIRS_A_STEP, rng
    )
    features, periods = (torch.from_numpy(each).float() for each in (inputs, entries.periods))
    categories = torch.from_numpy(entries.categories)
    optimiser = torch.optim.AdamW(
        [*layer.parameters(), *loss.parameters()],
        _LEARNING_RATE,
        weight_decay=_WEIGHT_DECAY,
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: 1 - step / steps)
    for step, batch in enumerate(torch.from_numpy(pairs).split(_PAIRS_A_STEP)):
        a, b = (
            Side(layer(nn.functional.dropout(features[rows], _DROPOUT)), periods[rows])
            for rows in batch.T
        )
        optimiser.zero_grad()
        loss(a, b, categories[batch[:, 0]]).backward()
        optimiser.step()
        schedule.step()
        progress("Training the proxies", step + 1, steps)


def _components(vectors: Floats, count: int) -> tuple[Floats, Floats]:
    """The mean [d] and principal axes [d, k], half whitened and scaled to a length of 1."""
    centre = vectors.mean(axis=0)
    some = vectors[:: 1 + len(vectors) // 10_000] - centre
    variances, axes = np.linalg.eigh(some.T @ some / len(some))
    variances, axes = np.maximum(variances[-count:], 1e-12), axes[:, -count:]
    axes = axes * np.sign(axes.sum(axis=0))  # LAPACK may return either sign
    scales = (variances + variances.mean()) ** -0.25
    return centre, axes * scales / np.sqrt((variances * scales**2).sum())


def _period_axes(entries: TrainingSet) -> Floats:
    """The directions in which the periods' mean features differ, category for category."""
    centred = entries.features.copy()
    for category in np.unique(entries.categories):
        centred[entries.categories == category] -= centred[entries.categories == category].mean(0)
    shares = (entries.periods * entries.weights[:, None]).astype(np.float32)
    return main_axes(shares.T @ centred / np.sqrt(shares.sum(axis=0) + 1e-9)[:, None], 4)
