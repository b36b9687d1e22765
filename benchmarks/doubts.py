"""Spoil some of a collection's dates, and count how many of them head the dates to doubt.

python -m benchmarks.doubts                      # the demo's ravenna: 10% moved by 40 years
python -m benchmarks.doubts --archive my-archive --collection Harbour --shift 20
"""

import argparse
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np

from tdir_core import Archive
from tdir_core.archive.estimates.dating import refresh_estimates
from tdir_core.archive.indexing.rejudging import open_store
from tdir_core.archive.publishing.demo import demo_folder
from tdir_core.archive.store.database import DATABASE, Store


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--archive", type=Path, help="default: the demo; it is only read")
    parser.add_argument("--collection", default="ravenna")
    parser.add_argument("--share", type=float, default=0.1)
    parser.add_argument("--shift", type=int, default=40, help="in years")
    parser.add_argument("--top", type=int, default=50)
    parser.add_argument("--seeds", type=int, default=5)
    asked = parser.parse_args()

    rows: dict[str, list[tuple[float, int, float]]] = {"shipped head": [], "after learning": []}
    for seed in range(asked.seeds):
        with (
            open_store(asked.archive or demo_folder()) as source,
            tempfile.TemporaryDirectory() as folder,
            Archive(unlearned_copy(source, asked.collection, Path(folder))) as archive,
        ):
            shifted, dated = shift_dates(archive.store, asked.share, asked.shift, seed)
            rows["shipped head"].append(measure(archive, shifted, asked.top))
            archive.learning.learn(seed=seed)  # from the spoiled dates, as an archive would
            rows["after learning"].append(measure(archive, shifted, asked.top))

    print(f"{asked.collection}: {len(shifted)} of {dated} dates moved by {asked.shift} years")
    print(f"| Model | Moved, of the top {asked.top} | Queue | Of the moved, in the queue |")
    print("|---|---|---|---|")
    for name, found in rows.items():
        top, length, recall = np.array(found).T
        spread = f"{top.mean():.0%} ({top.min():.0%} to {top.max():.0%})"
        print(f"| {name} | {spread} | {length.mean():.0f} | {recall.mean():.0%} |")
    print(f"| picking at random | {len(shifted) / dated:.0%} | | |")


def unlearned_copy(source: Store, collection: str, folder: Path) -> Store:
    """One collection alone, with no head that has seen its true dates."""
    with closing(sqlite3.connect(folder / DATABASE)) as copy:
        source.db.backup(copy)
    store = Store(folder)
    with store.transaction() as db:
        db.execute(
            "DELETE FROM photographs "
            "WHERE id NOT IN (SELECT photograph_id FROM records WHERE collection = ?)",
            (collection,),
        )
        for table in ("heads", "estimates", "decisions", "spans"):
            db.execute(f"DELETE FROM {table}")
        db.execute("DELETE FROM meta WHERE key = 'head'")
        # Objects have no say in a photograph's date, and would only make learning slower.
        db.execute("DELETE FROM entries WHERE category IS NOT NULL")
    refresh_estimates(store)
    return store


def shift_dates(store: Store, share: float, shift: int, seed: int) -> tuple[set[int], int]:
    """The ids of those moved, and how many are dated.

    Each goes earlier or later at random, but stays within the collection's years where it can:
    a date in 2040 would be too easy to find.
    """
    rows = store.db.execute(
        "SELECT photograph_id, year_from, year_to FROM dates WHERE known ORDER BY 1"
    ).fetchall()
    if not rows:
        raise SystemExit("That collection has no dated photograph.")
    ids, first, last = np.array([tuple(row) for row in rows]).T
    random = np.random.default_rng(seed)
    moves = random.choice([-shift, shift], len(ids))
    moves[last + moves > last.max()] = -shift
    moves[first + moves < first.min()] = shift
    chosen = random.choice(len(ids), max(1, round(share * len(ids))), replace=False)
    with store.transaction() as db:
        db.executemany(
            "UPDATE records SET year_from = year_from + :move, year_to = year_to + :move "
            "WHERE photograph_id = :id",
            [{"move": int(moves[row]), "id": int(ids[row])} for row in chosen],
        )
    return set(ids[chosen].tolist()), len(ids)


def measure(archive: Archive, shifted: set[int], top: int) -> tuple[float, int, float]:
    """A place that a short queue leaves empty counts as a miss."""
    queue = archive.queues.waiting("doubts")
    found = len(shifted.intersection(queue)) / len(shifted)
    return len(shifted.intersection(queue[:top])) / top, len(queue), found


if __name__ == "__main__":
    main()
