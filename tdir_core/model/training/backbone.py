"""The paper's full recipe: a timm backbone, a projection and the proxies, trained end to end."""

import json
import logging
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.utils.data import DataLoader

from tdir_core.arrays import Floats, Ints, unit
from tdir_core.errors import TdirError
from tdir_core.files import draft_of
from tdir_core.model.checkpoint import HEAD_FILE, CheckpointError, save_head, sealed
from tdir_core.model.head import Head
from tdir_core.model.loss import Side, TdirLoss
from tdir_core.model.ranges import year_and_range
from tdir_core.model.space import DIMENSIONS, Space, main_axes
from tdir_core.model.training.crops import Batch, CropBatches, Crops
from tdir_core.model.training.pairs import balancing_weights, draw_pairs
from tdir_core.progress import Progress, Stopped, silent
from tdir_core.vision.backbones import Backbone, hub_name, pretrained_backbone, save_backbone
from tdir_core.vision.devices import choose_device, usable_cores
from tdir_core.vision.encoder import EncoderId

log = logging.getLogger(__name__)

_LEARNING_RATE = 1e-4
_GAIN = 16  # the learning rate suits features of about a backbone's own length, not of length 1
_HELD_OUT_SHARE = 0.1
_MOST_MEASURED = 5000
_SAVE_SECONDS = 300


@dataclass(frozen=True)
class RunState:
    """`settings` are all that must be the same for a run to go on from this file."""

    file: Path
    settings: Mapping[str, Any]
    model: torch.nn.Module
    optimiser: torch.optim.Optimizer
    scaler: torch.amp.GradScaler

    def save(self, steps_done: int) -> None:
        tensors = {f"model.{name}": value for name, value in self.model.state_dict().items()}
        for number, moments in self.optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser.{number}.{name}": value for name, value in moments.items()}
        place = {"settings": self.settings, "steps": steps_done, "scaler": self.scaler.state_dict()}
        # Copied, because safetensors refuses weights that share memory.
        copies = {name: value.to("cpu", copy=True).contiguous() for name, value in tensors.items()}
        try:
            with draft_of(self.file) as draft:
                save_file(copies, draft, {"tdir": json.dumps(place)})
        except (OSError, SafetensorError) as error:
            raise CheckpointError(f"Cannot write {self.file}: {error}.") from error

    def resume(self) -> int:
        """Put everything back as it was, and return how many steps were done: 0 for a new run."""
        if not self.file.exists():
            return 0
        parts: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
        try:
            with safe_open(self.file, "pt") as stored:
                place = json.loads(stored.metadata()["tdir"])
                self._check(place["settings"])
                for key in stored.keys():  # noqa: SIM118
                    part, _, name = key.partition(".")
                    # A clone does not keep the file mapped, which Windows would refuse to replace.
                    parts[part][name] = stored.get_tensor(key).clone()
            self.model.load_state_dict(parts["model"])
        except (OSError, SafetensorError, RuntimeError, KeyError, TypeError, ValueError) as error:
            raise CheckpointError(f"{self.file} is damaged. Delete it to start again.") from error
        moments: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
        for key, value in parts["optimiser"].items():
            number, _, name = key.partition(".")
            moments[int(number)][name] = value
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": dict(moments)})
        if place["scaler"]:
            self.scaler.load_state_dict(place["scaler"])
        return int(place["steps"])

    def _check(self, earlier: Mapping[str, Any]) -> None:
        for name, value in self.settings.items():
            if earlier.get(name) != value:
                raise CheckpointError(
                    f"{self.file} is from a run whose {name} was {earlier.get(name)}, not {value}. "
                    "Go on with the same settings and photographs, or train into another folder."
                )


@dataclass(frozen=True, kw_only=True)
class Recipe:
    backbone: str
    epochs: int = 10
    pairs_a_step: int = 32
    side: int | None = None  # of a crop, in pixels; by default the backbone's own
    seed: int = 0


@dataclass(frozen=True, kw_only=True)
class Scores:
    """On the crops of photographs that were kept out of training, beside guessing the usual."""

    crops: int
    category_accuracy: float
    commonest_category_accuracy: float
    error: float  # mean, in years
    median_year_error: float


@dataclass(frozen=True, kw_only=True)
class BackboneReport:
    head: str
    crops: int
    steps: int
    resumed_at: int
    held_out: Scores | None


class Network(nn.Module):
    """The paper's f(x). The features in its middle are what an archive stores."""

    def __init__(self, backbone: Backbone, categories: int, periods: int) -> None:
        super().__init__()
        self.backbone = backbone.network
        self.projection = nn.Linear(backbone.dimensions, DIMENSIONS)
        self.loss = TdirLoss(categories, periods)
        # Embeddings start about as long as the proxies.
        nn.init.normal_(self.projection.weight, std=1 / (_GAIN * DIMENSIONS**0.5))
        nn.init.zeros_(self.projection.bias)
        # From a random start they grow too slowly at this learning rate, and meanwhile the swap
        # term rewards the backbone for hiding the period.
        self.loss.displacements.data = 4 * self.loss.period_proxies.data
        preprocessing = backbone.preprocessing
        self.register_buffer("levels", torch.tensor([preprocessing.mean, preprocessing.std]))

    def features(self, pixels: Tensor) -> Tensor:
        """Bytes [n, side, side, 3] to unit vectors [n, d]; half precision on a GPU."""
        (mean, std), kind = self.levels, self.levels.device.type
        normalised = ((pixels.to(mean.device) - mean) / std).permute(0, 3, 1, 2)
        with torch.autocast(kind, _half_precision(kind), enabled=kind != "cpu"):
            features = self.backbone(normalised)
        return nn.functional.normalize(features.float(), dim=1)

    def forward(self, pixels: Tensor, periods: Tensor, categories: Tensor) -> Tensor:
        """The loss of n pairs, from pixels [2n, ...] and periods [2n, P] that alternate a and b."""
        embeddings = self.projection(_GAIN * self.features(pixels))
        a, b = (Side(embeddings[side::2], periods[side::2]) for side in (0, 1))
        return self.loss(a, b, categories)


def train_backbone(
    crops: Crops, recipe: Recipe, folder: Path, device: str = "auto", progress: Progress = silent
) -> BackboneReport:
    """Write an encoder and its head into `folder`, going on from any run that was stopped there."""
    check_unfinished(folder)
    device = choose_device(device)
    random = np.random.default_rng(recipe.seed)
    held = (random.random(crops.groups.max() + 1) < _HELD_OUT_SHARE)[crops.groups][crops.owners]
    trained = np.flatnonzero(~held)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(recipe.seed)
        backbone = pretrained_backbone(recipe.backbone, recipe.side)
        network = Network(backbone, len(crops.names), len(crops.calendar.periods)).to(device)
        run = _Run(network, backbone, crops, recipe, folder, device)
        resumed_at, steps = run.train(trained, progress)

    some, features = run.features(random.permutation(trained), "Measuring the space", progress)
    space = _space(network, crops, trained, some, features)
    record = {**asdict(recipe), "objects": len(trained), "steps": steps}
    encoder = EncoderId(recipe.backbone)  # replaced by the folder when it is read
    head = sealed(
        Head("backbone", encoder, crops.names, space, trained_on=record, calendar=crops.calendar)
    )
    scores = None
    if held.any():
        unseen = run.features(random.permutation(np.flatnonzero(held)), "Testing", progress)
        scores = _score(head, crops, trained, *unseen)
    save_head(head, folder / HEAD_FILE)
    save_backbone(backbone, folder)
    return BackboneReport(
        head=head.name, crops=len(trained), steps=steps, resumed_at=resumed_at, held_out=scores
    )


def check_backbone(name: str, folder: Path) -> None:
    """Raise now what would stop the training, so that nothing is indexed for it in vain."""
    hub_name(name)
    check_unfinished(folder)


def check_unfinished(folder: Path) -> None:
    """Archives hold a finished encoder's vectors, so it is never trained further in place."""
    if (folder / "config.json").exists():
        raise TdirError(
            f"{folder} already holds a finished model, which archives may depend on. "
            "Train into another folder."
        )


class _Run:
    def __init__(
        self,
        network: Network,
        backbone: Backbone,
        crops: Crops,
        recipe: Recipe,
        folder: Path,
        device: str,
    ) -> None:
        self.network, self.crops, self.recipe, self.device = network, crops, recipe, device
        self.preprocessing = backbone.preprocessing
        self.reported: set[str] = set()
        kind = torch.device(device).type
        scaled = kind != "cpu" and _half_precision(kind) == torch.float16
        settings = {**asdict(recipe), "set of crops": crops.digest()}
        del settings["epochs"]  # the learning rate is constant, so a run may be lengthened
        self.state = RunState(
            folder / "training" / "state.safetensors",
            settings,
            network,
            torch.optim.AdamW(network.parameters(), _LEARNING_RATE),
            torch.amp.GradScaler(kind, enabled=scaled),
        )

    def train(self, rows: Ints, progress: Progress) -> tuple[int, int]:
        """The steps that an earlier run had done, and those done in all."""
        an_epoch = max(1, len(rows) // (2 * self.recipe.pairs_a_step))
        total = an_epoch * self.recipe.epochs
        done = resumed_at = self.state.resume()
        saved = time.monotonic()
        self.network.train()
        for epoch in range(done // an_epoch, self.recipe.epochs):
            for batch in self._load(self._pairs(rows, epoch, an_epoch)[done % an_epoch :]):
                self._step(batch, done)
                done += 1
                if done % an_epoch == 0 or time.monotonic() - saved > _SAVE_SECONDS:
                    self.state.save(done)
                    saved = time.monotonic()
                try:
                    progress("Training the backbone", done, total)
                except Stopped:
                    self.state.save(done)
                    raise
        return resumed_at, done

    def features(self, rows: Ints, stage: str, progress: Progress) -> tuple[Ints, Floats]:
        """Some of the first of `rows` [n], and their features [n, d]."""
        rows, size = rows[:_MOST_MEASURED, None], 2 * self.recipe.pairs_a_step
        batches = np.split(rows, range(size, len(rows), size))
        self.network.eval()
        read, features = [], []
        for number, batch in enumerate(self._load(batches), 1):
            with torch.no_grad():
                features.append(self.network.features(torch.from_numpy(batch.pixels)).cpu().numpy())
            read.append(batch.rows.ravel())
            progress(stage, number, len(batches))
        return np.concatenate(read), np.concatenate(features)

    def _pairs(self, rows: Ints, epoch: int, steps: int) -> list[Ints]:
        categories, periods = self.crops.categories[rows], self.crops.periods[rows]
        random = np.random.default_rng([self.recipe.seed, epoch])
        weights, count = balancing_weights(categories, periods), steps * self.recipe.pairs_a_step
        return np.split(rows[draw_pairs(categories, periods, weights, count, random)], steps)

    def _step(self, batch: Batch, number: int) -> None:
        # Seeded by its number, so that a run that is resumed is the run that was never stopped.
        torch.manual_seed(self.recipe.seed * 2**32 + number)
        pixels = torch.from_numpy(batch.pixels)
        mirrored = torch.rand(len(pixels)) < 0.5
        pixels[mirrored] = pixels[mirrored].flip(2)
        labels = (
            self.crops.soft_periods(batch.rows.ravel()),
            self.crops.categories[batch.rows[:, 0]],
        )
        optimiser, scaler = self.state.optimiser, self.state.scaler
        optimiser.zero_grad()
        try:
            loss = self.network(
                pixels, *(torch.from_numpy(each).to(self.device) for each in labels)
            )
            scaler.scale(loss).backward()
        except RuntimeError as error:
            if "out of memory" not in str(error).lower():
                raise
            raise TdirError(
                f"{self.device} has too little memory for {self.recipe.pairs_a_step} pairs a step. "
                "Pass a smaller --pairs."
            ) from error
        scaler.step(optimiser)
        scaler.update()

    def _load(self, batches: Sequence[Ints]) -> Iterator[Batch]:
        workers = 0 if self.device == "cpu" else min(usable_cores() - 1, 16)
        dataset = CropBatches(self.crops, batches, self.preprocessing)
        for batch in DataLoader(dataset, batch_size=None, num_workers=workers):
            if not len(batch.rows):
                raise TdirError(f"None of a batch of crops can be read, as: {batch.problems[0]}")
            for problem in sorted(set(batch.problems) - self.reported):
                log.warning("Left out of training: %s", problem)
            self.reported.update(batch.problems)
            yield batch


def _half_precision(kind: str) -> torch.dtype:
    native = kind == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if native or kind == "cpu" else torch.float16


def _space(network: Network, crops: Crops, trained: Ints, some: Ints, features: Floats) -> Space:
    """The trained layers as a head's space. `features` [n, d] are those of the crops `some`."""
    layer, loss = network.projection, network.loss
    weight, bias, category_proxies, period_proxies = (
        parameter.detach().cpu().numpy()
        for parameter in (layer.weight, layer.bias, loss.category_proxies, loss.period_proxies)
    )
    own = _GAIN * weight.T
    residuals = features @ own + bias - category_proxies[crops.categories[some]]
    return Space(
        projection=np.concatenate([own, np.zeros_like(own)]),  # the paper sees a crop alone
        offset=bias,
        category_proxies=category_proxies,
        period_proxies=unit(period_proxies),
        residual_length=float(np.linalg.norm(residuals, axis=1).mean()),
        objects_seen=1.0 * np.bincount(crops.categories[trained], minlength=len(crops.names)),
        centre=features.mean(axis=0),
        period_axes=_period_axes(features, crops.categories[some], crops.soft_periods(some)),
    )


def _period_axes(features: Floats, categories: Ints, periods: Floats) -> Floats:
    """Where features move with the period. A trained backbone gives each category its own way."""
    drifts = []
    for members in (categories == category for category in np.unique(categories)):
        sums = periods[members].T @ (features[members] - features[members].mean(axis=0))
        drifts.append(sums / np.sqrt(periods[members].sum(axis=0) + 1e-9)[:, None])
    return main_axes(np.concatenate(drifts), 8)


def _score(head: Head, crops: Crops, trained: Ints, rows: Ints, features: Floats) -> Scores:
    categories, years = crops.categories[rows], crops.years[rows]
    found = head.category_scores(features, features).argmax(axis=1)
    dated = year_and_range(head.year_curves(features), head.years)[0]
    commonest = np.bincount(crops.categories[trained]).argmax()
    return Scores(
        crops=len(rows),
        category_accuracy=float(np.mean(found == categories)),
        commonest_category_accuracy=float(np.mean(commonest == categories)),
        error=float(np.abs(dated - years).mean()),
        median_year_error=float(np.abs(np.median(crops.years[trained]) - years).mean()),
    )
