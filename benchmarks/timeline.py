"""How fast each timeline dates a batch of encoded photographs, beside UMAP.

python -m benchmarks.timeline [--archive DIR]
"""

import argparse
import statistics
import time
from pathlib import Path

from tdir_core import Archive
from tdir_core.arrays import Floats, evenly
from tdir_core.timeline.methods import METHODS, Timeline, fit_method
from tdir_core.timeline.year_vectors import encode_years

BATCH = 1000
REPEATS = 7
TARGET = 60  # times as fast as UMAP, for the 13-dimensional Bézier timeline


def seconds_to_date(timeline: Timeline, pictures: Floats) -> float:
    """The median, after a first call in which UMAP compiles itself."""
    timeline.date(pictures)
    timings = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        timeline.date(pictures)
        timings.append(time.perf_counter() - start)
    return statistics.median(timings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--archive", type=Path, help="where the vectors come from; else the demo")
    with Archive.open(parser.parse_args().archive) as archive:
        ids = evenly(archive.table.ids, BATCH)
        pictures = archive.store.entries(ids, objects=False).features
        prompts = encode_years(archive.encoder)

    timelines = {name: fit_method(name, prompts) for name in METHODS}
    batch = {name: seconds_to_date(each, pictures) for name, each in timelines.items()}
    print(f"{len(pictures):,} photographs, the years {prompts.years[0]} to {prompts.years[-1]}")
    print(f"{'method':<26}{'all, ms':>10}{'one, ms':>10}{'times UMAP':>12}")
    for name, timeline in timelines.items():
        one, ratio = seconds_to_date(timeline, pictures[:1]), batch["umap"] / batch[name]
        print(f"{name:<26}{1000 * batch[name]:10.2f}{1000 * one:10.3f}{ratio:12.0f}")
    met = batch["umap"] / batch["bezier"] >= TARGET
    print(f"The target, {TARGET} times for bezier, is {'met' if met else 'missed'}.")


if __name__ == "__main__":
    main()
