"""Same place on the demo: does a photograph find its place as it was 20 years or more apart?

python -m benchmarks.places ../shared/photos/catalogue.csv

The truth is in the catalogue's titles, which the demo does not hold. One street may look wholly
different from its other end, so no method could find them all.
"""

import argparse
import csv
import re
import zlib
from pathlib import Path

import numpy as np

from tdir_core import Archive, Photograph
from tdir_core.archive.copies.likeness import copies_of, read_likeness

TOP = 10
YEARS_APART = 20

_ITALIAN_PLACE = re.compile(
    r"\b(?:Piazza|Piazzale|Piazzetta|Via|Viale|Porta|Mausoleo|Teatro|Palazzo|Tomba|Ponte|Rocca)"
    r"(?: (?:d[a-z]{1,4} |dell')?[A-Z]\w+)+"
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("catalogue", type=Path, help="with file, title and collection")
    parser.add_argument("--most", type=int, default=100, help="queries from each collection")
    asked = parser.parse_args()
    with asked.catalogue.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    print(f"| Places | Queries | Found at {TOP} | Plain cosine | Precision | Plain | Confirmed |")
    print("|---|---|---|---|---|---|---|")
    with Archive.open() as archive:
        for name, queries in questions(archive, rows).items():
            chosen = np.random.default_rng(0).permutation(list(queries))[: asked.most].tolist()
            ours, plain, confirmed = np.array([ask(archive, q, queries[q]) for q in chosen]).T
            print(
                f"| {name} | {len(chosen)} | {(ours > 0).mean():.1%} | {(plain > 0).mean():.1%} "
                f"| {ours.mean() / TOP:.3f} | {plain.mean() / TOP:.3f} | {confirmed.mean():.1f} |"
            )


def place_in(title: str, collection: str) -> str | None:
    """None unless it names just one: in New York a corner, either way round."""
    if collection == "new-york" and ":" in title:
        borough, streets = title.casefold().split(":", 1)
        names = re.sub(r"\(.*?\)|[.\[\]]", "", streets).split(" - ")
        return f"{borough}: {sorted(name.strip() for name in names)}"
    places = set(_ITALIAN_PLACE.findall(title)) if collection == "ravenna" else set()
    return places.pop() if len(places) == 1 else None


def questions(archive: Archive, rows: list[dict[str, str]]) -> dict[str, dict[int, set[int]]]:
    """Each query's right answers. A copy is none, whatever its date."""
    known = {each.file: each for each in archive.photographs() if not each.estimated}
    copies = copies_of(archive.store, [each.id for each in known.values()])
    places: dict[str, list[Photograph]] = {}
    for row in rows:
        if row["file"] in known and (place := place_in(row["title"], row["collection"])):
            places.setdefault(place, []).append(known[row["file"]])
    sets: dict[str, dict[int, set[int]]] = {}
    for place, photographs in places.items():
        name = photographs[0].collection
        if name == "ravenna" and zlib.crc32(place.encode()) % 2:
            continue  # the half that the thresholds were chosen on
        for one in photographs:
            apart = {
                o.id for o in photographs if abs((o.year or 0) - (one.year or 0)) >= YEARS_APART
            }
            if right := apart - {*copies.get(one.id, [])}:
                sets.setdefault(name, {})[one.id] = right
    return dict(sorted(sets.items()))


def ask(archive: Archive, photograph: int, right: set[int]) -> tuple[int, int, int]:
    """How many each method gets right, and how many of ours are confirmed."""
    own = {photograph, *copies_of(archive.store, [photograph]).get(photograph, [])}
    matches = archive.search(like=photograph, same_place=True, k=TOP + len(own)).matches
    ours = [match for match in matches if match.photograph.id not in own][:TOP]
    likeness = read_likeness(archive.store)
    nearest = likeness.photograph_ids[
        np.argsort(-likeness.cosines(archive.features_of(photograph).context))
    ]
    plain = [each for each in nearest[: TOP + len(own)].tolist() if each not in own][:TOP]
    hits = right & {match.photograph.id for match in ours}
    return len(hits), len(right & {*plain}), sum(match.confirmed for match in ours)


if __name__ == "__main__":
    main()
