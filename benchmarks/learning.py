"""How long `tdir learn` takes, beside scikit-learn's kernel ridge on the same dates.

    python -m benchmarks.learning [--photographs 10000] [--archive DIR]

The archive is synthetic: perturbed copies of a real archive's vectors, by default the demo's.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np

from benchmarks.synthetic import make_synthetic
from tdir_core.archive.indexing.rejudging import open_store
from tdir_core.archive.learning.samples import read_samples
from tdir_core.archive.publishing.demo import demo_folder
from tdir_core.archive.store.database import Store
from tdir_core.model.samples import Samples


@click.command()
@click.option("--photographs", default=10_000, show_default=True)
@click.option("--archive", type=click.Path(path_type=Path), help="The source of real vectors.")
def main(photographs: int, archive: Path | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        with open_store(archive or demo_folder()) as source:
            make_synthetic(source, Path(folder), photographs, undated=0)
        with Store(folder) as store:
            samples = read_samples(store)
        started = time.perf_counter()
        command = [sys.executable, "-m", "tdir_app.cli", "learn", "--archive", folder, "--json"]
        report = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
        learning = time.perf_counter() - started
    baseline = _time_baseline(samples)
    click.echo(
        f"tdir learn, a new process: {learning:.1f} s for {report['dated']:,} photographs and "
        f"{report['objects']:,} objects (five folds, calibration, proxies, dating all again)\n"
        f"One fold of scikit-learn's KernelRidge on the years alone: {baseline:.1f} s\n"
        f"Ratio to five such folds: {learning / (5 * baseline):.2f}"
    )


def _time_baseline(samples: Samples) -> float:
    from sklearn.kernel_ridge import KernelRidge

    held = np.arange(len(samples)) % 5 == 0
    started = time.perf_counter()
    model = KernelRidge(alpha=0.2, kernel="rbf", gamma=1.5)
    model.fit(samples.photographs[~held], samples.years[~held]).predict(samples.photographs[held])
    return time.perf_counter() - started


if __name__ == "__main__":
    main()
