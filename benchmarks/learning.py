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

from tdir_core.archive.dating import refresh_estimates
from tdir_core.archive.demo import open_store
from tdir_core.archive.samples import read_samples
from tdir_core.archive.store import Store, pack
from tdir_core.arrays import Floats, unit
from tdir_core.model.samples import Samples

_OBJECTS_A_PHOTOGRAPH = 3
_NOISE = 0.3  # enough that two copies do not count as near-duplicates


@click.command()
@click.option("--photographs", default=10_000, show_default=True)
@click.option("--archive", type=click.Path(path_type=Path), help="The source of real vectors.")
def main(photographs: int, archive: Path | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        with open_store(archive) as source:
            real = read_samples(source)
            store = Store.create(folder, source.encoder, source.dimensions)
        with store:
            _fill(store, real, photographs)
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


def _fill(store: Store, real: Samples, count: int) -> None:
    rng = np.random.default_rng(0)

    def near(vector: Floats) -> bytes:
        return pack(unit(vector + _NOISE * unit(rng.standard_normal(len(vector)))))

    with store.transaction() as db:
        for number, model in enumerate(rng.integers(len(real), size=count), 1):
            db.execute(
                "INSERT INTO photographs (id, file, digest, width, height) VALUES (?, ?, ?, 1, 1)",
                (number, f"{number}.jpg", f"{number:040x}"),
            )
            db.execute(
                "INSERT INTO records (photograph_id, year_from, year_to, date_source) "
                "VALUES (?, ?, ?, 'catalogue')",
                (number, int(real.year_from[model]), int(real.year_to[model])),
            )
            entries: list[tuple[object, ...]] = [(number, None, near(real.photographs[model]))]
            for row in rng.integers(len(real.objects), size=_OBJECTS_A_PHOTOGRAPH):
                entries.append((number, str(real.categories[row]), near(real.objects[row])))
            db.executemany(
                "INSERT INTO entries (photograph_id, category, features) VALUES (?, ?, ?)", entries
            )
    refresh_estimates(store)


def _time_baseline(samples: Samples) -> float:
    from sklearn.kernel_ridge import KernelRidge

    held = np.arange(len(samples)) % 5 == 0
    started = time.perf_counter()
    model = KernelRidge(alpha=0.2, kernel="rbf", gamma=1.5)
    model.fit(samples.photographs[~held], samples.years[~held]).predict(samples.photographs[held])
    return time.perf_counter() - started


if __name__ == "__main__":
    main()
