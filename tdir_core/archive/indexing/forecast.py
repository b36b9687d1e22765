"""Predict how long indexing will take, from the archive's last run if there was one."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tdir_core.archive.store import Store
from tdir_core.sources.pictures import UnreadablePicture, load_picture

# Seconds a photograph on two AVX2 cores, decoding aside; docs/indexing.md has the measurement.
_REFERENCE_PACE = {"photographs": 0.14, "objects": 0.8}
_FEWEST_TO_TIME = 32


def keep_pace(store: Store, stage: str, count: int, seconds: float) -> None:
    if count >= _FEWEST_TO_TIME:
        store.set(f"pace:{stage}", seconds / count)


def predict(store: Store, counts: dict[str, int], sample: Sequence[Path]) -> tuple[float, str]:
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
