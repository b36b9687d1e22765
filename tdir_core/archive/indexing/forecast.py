"""Predict how long indexing will take, from the archive's last run if there was one."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tdir_core.archive.indexing import objects, survey, writing
from tdir_core.archive.indexing.report import IndexReport
from tdir_core.archive.indexing.run import Run
from tdir_core.archive.indexing.survey import TO_ENCODE
from tdir_core.archive.store import Store
from tdir_core.sources.pictures import UnreadablePicture, load_picture

# Seconds a photograph on two AVX2 cores, decoding aside; docs/indexing.md has the measurement.
_REFERENCE_PACE = {"photographs": 0.17, "objects": 0.85}
_FEWEST_TO_TIME = 32


def rehearse(run: Run) -> IndexReport:
    """Count and predict. Only temporary tables are written, and no model is loaded."""
    store, report = run.store, run.report
    run.survey_folder()
    run.cataloguer.catalogue()
    run.survey_addresses()
    run.count()
    report.indexed = looks = survey.count_found(store, TO_ENCODE)
    if run.objects and objects.settings_differ(store, run.objects):
        looks += report.unchanged
    else:
        looks += objects.count_unsought(store, run.root_id, run.options)
    if run.options.objects_limit is not None:
        looks = min(looks, run.options.objects_limit)
    counts = {"photographs": report.indexed, "objects": looks if run.objects else 0}
    some = store.db.execute("SELECT * FROM found WHERE address IS NULL ORDER BY random() LIMIT 4")
    sample = [Path(writing.source_of(run.root, found)[0]) for found in some]
    report.predicted_seconds, basis = _predict(store, counts, sample)
    report.notes.append(f"The time is predicted from {basis}.")
    return report


def keep_pace(store: Store, stage: str, count: int, seconds: float) -> None:
    if count >= _FEWEST_TO_TIME:
        store.set(f"pace:{stage}", seconds / count)


def _predict(store: Store, counts: dict[str, int], sample: Sequence[Path]) -> tuple[float, str]:
    """Seconds for `counts` photographs in each stage, and what that rests on."""
    paces = {stage: store.get(f"pace:{stage}") for stage, count in counts.items() if count}
    if all(paces.values()):
        return sum(counts[stage] * paces[stage] for stage in paces), "this archive's last run"
    decoding = _seconds_to_decode(sample)
    seconds = sum(
        counts[stage] * (pace or _REFERENCE_PACE[stage] + decoding) for stage, pace in paces.items()
    )
    return seconds, "the models' speed on two processor cores; more cores or a GPU take less"


def _seconds_to_decode(sample: Sequence[Path]) -> float:
    started = time.perf_counter()
    for path in sample:
        with suppress(UnreadablePicture):
            load_picture(path)
    return (time.perf_counter() - started) / max(len(sample), 1)
