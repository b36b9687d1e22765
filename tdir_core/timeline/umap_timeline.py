"""The UMAP timeline (section 3.3.1): the years unrolled onto a line, and pictures placed on it."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from tdir_core.arrays import Floats, Ints
from tdir_core.files import cache_file, recall, remember
from tdir_core.progress import Progress, silent
from tdir_core.timeline.metrics import measure_order
from tdir_core.timeline.year_vectors import YearVectors, nearest_years

TRIALS = 30
_SEED = 0
# A picture is placed amid that many years. More spoil its date, and rho cannot see that.
_MOST_NEIGHBOURS = 0.25  # of the years
_RANDOM_TRIALS = 8  # TPE models the objective only after these


@dataclass(frozen=True, kw_only=True)
class UmapSettings:
    """The defaults are the library's."""

    neighbours: int = 15
    min_dist: float = 0.1
    start: str = "spectral"  # on a line points cannot pass each other, so the start matters


@dataclass(frozen=True)
class UmapTimeline:
    reducer: Any
    settings: UmapSettings
    direction: int  # UMAP lays time out either way round; 1 or -1 makes it run forwards
    years: Ints  # [Y]

    @property
    def positions(self) -> Floats:
        """[Y], where each year lies on the line."""
        return np.asarray(self.direction * self.reducer.embedding_[:, 0])

    def date(self, pictures: Floats) -> Floats:
        """[n, d] -> years [n]."""
        places = self.direction * self.reducer.transform(pictures)[:, 0]
        return nearest_years(places, self.positions, self.years)


def fit_umap(prompts: YearVectors, dimensions: int, settings: UmapSettings) -> Any:
    """A fitted `umap.UMAP`: `.embedding_` is [Y, dimensions], `.transform` places pictures."""
    import umap

    return umap.UMAP(
        n_components=dimensions,
        n_neighbors=min(settings.neighbours, len(prompts.years) - 1),
        min_dist=settings.min_dist,
        metric="cosine",
        init=settings.start,
        compatibility_layout=True,  # the algorithm as it was when the paper used it
        random_state=_SEED,
        n_jobs=1,
    ).fit(prompts.vectors)


def fit_umap_timeline(prompts: YearVectors, settings: UmapSettings) -> UmapTimeline:
    return _forwards(fit_umap(prompts, 1, settings), settings, prompts.years)


def tune_umap(
    prompts: YearVectors, trials: int = TRIALS, progress: Progress = silent
) -> UmapTimeline:
    """Of the timelines that TPE tries, the one with the best Spearman's rho. Cached.

    The line is kept, not only its settings: fitted again with another processor's or thread
    count's rounding, the same settings may fold it.
    """
    file = cache_file("umap-line", prompts.vectors.tobytes(), prompts.years.tobytes(), str(trials))
    if stored := recall(file):
        line = stored.pop("line")
        settings = UmapSettings(**{name: value.item() for name, value in stored.items()})
        reducer = fit_umap(prompts, 1, settings)
        reducer.embedding_ = line
        return _forwards(reducer, settings, prompts.years)
    best = _search(prompts, trials, progress)
    remember(file, line=best.reducer.embedding_, **asdict(best.settings))
    return best


def _forwards(reducer: Any, settings: UmapSettings, years: Ints) -> UmapTimeline:
    backwards = measure_order(reducer.embedding_[:, 0], years).rho < 0
    return UmapTimeline(reducer, settings, -1 if backwards else 1, years)


def _search(prompts: YearVectors, trials: int, progress: Progress) -> UmapTimeline:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(seed=_SEED, n_startup_trials=_RANDOM_TRIALS)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    default, count = UmapSettings(), len(prompts.years)
    most = min(max(int(_MOST_NEIGHBOURS * count), default.neighbours), count - 1)
    # The defaults go first, so that tuning never ends worse than not tuning.
    study.enqueue_trial(asdict(default) | {"neighbours": min(default.neighbours, most)})
    tried = []
    for done in range(trials):
        progress("Tuning UMAP", done, trials)
        trial = study.ask()
        settings = UmapSettings(
            neighbours=trial.suggest_int("neighbours", min(5, most), most, log=True),
            min_dist=trial.suggest_float("min_dist", 0.0, 1.0),
            start=trial.suggest_categorical("start", ["spectral", "pca"]),
        )
        tried.append(fit_umap_timeline(prompts, settings))
        study.tell(trial, measure_order(tried[-1].positions, prompts.years).rho)
    progress("Tuning UMAP", trials, trials)
    return tried[study.best_trial.number]
