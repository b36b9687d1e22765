"""The closer look: what a typed date costs, and the sample that the shipped head had it on."""

import csv
import random
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from tdir_core import Archive
from tdir_core.archive.indexing import closer_pass
from tdir_core.archive.store.database import Store
from tdir_core.vision.encoder import CLOSER_ENCODER


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("archive", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--dates", default=300, show_default=True, help="How many catalogue dates to keep.")
def typing(archive: Path, dates: int) -> None:
    """The processor time from a typed date to new estimates, in a copy of ARCHIVE."""
    with TemporaryDirectory() as scratch:
        with Store(archive) as store:
            store.db.execute("VACUUM INTO ?", (str(Path(scratch, "archive.sqlite")),))
        with Archive.open(scratch) as copy:
            copy.store.db.execute(
                "UPDATE records SET year_from = NULL, year_to = NULL WHERE photograph_id NOT IN "
                "(SELECT id FROM photographs ORDER BY digest LIMIT ?)",
                (dates,),
            )
            for question in copy.questions.ask(3):
                started = time.process_time()
                copy.review.decide("typed", [question.id], by="benchmark", date_text="1950")
                seconds = time.process_time() - started
                click.echo(f"{seconds:.2f} s in an archive of {copy.store.count():,}")


@main.command()
@click.argument("pairs", nargs=-1, required=True, metavar="(CATALOGUE ARCHIVE)...")
@click.option("--each", default=60, show_default=True, help="Photographs of each collection.")
def sample(pairs: tuple[str, ...], each: int) -> None:
    """Give a closer look to a seeded sample of each collection, which saves hours."""
    shuffling = random.Random(0)
    for catalogue, archive in zip(pairs[::2], pairs[1::2], strict=True):
        collections = defaultdict(list)
        with open(catalogue, encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                collections[row["collection"]].append(row["file"])
        for files in collections.values():
            shuffling.shuffle(files)
        chosen = {file for files in collections.values() for file in files[:each]}
        with Store(archive) as store:
            waiting = [row for row in closer_pass.read_waiting(store) if row["file"] in chosen]
            job = closer_pass.CloserPhotographs(CLOSER_ENCODER, "auto")
            problems = closer_pass.encode_closer(store, job, waiting)
        click.echo("\n".join([f"{archive}: {len(waiting):,} more", *problems]))


if __name__ == "__main__":
    main()
