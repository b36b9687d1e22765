"""How well backs are told by their looks, and old prints from the day on a camera's clock.

python -m benchmarks.looks ../shared

The postcards are encoded. The other photographs' vectors are those in its folder `reference`.
"""

import argparse
import csv
from pathlib import Path

import numpy as np

from tdir_core.archive.indexing.looks import PLAINLY_OLDER_YEARS, latest_years, like_backs
from tdir_core.model.checkpoint import shipped_head
from tdir_core.sources.pictures import load_picture
from tdir_core.vision import DEFAULT_ENCODER, load_encoder

COPIED_IN = 2015


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("samples", type=Path)
    samples = parser.parse_args().samples
    for side in ("back", "front"):
        files = [samples / "postcards" / card[side] for card in rows(samples / "postcards.csv")]
        features = load_encoder().encode_pictures([load_picture(file).image for file in files])
        print(f"Postcards' {side}s taken for backs: {share(like_backs(DEFAULT_ENCODER, features))}")

    folders = {"photos": "photo", "more-photos": "more_photo"}
    vectors = [np.load(samples / f"reference/siglip2_{n}_vectors.npy") for n in folders.values()]
    features = np.concatenate(vectors).astype(np.float32)
    records = [row for folder in folders for row in rows(samples / folder / "catalogue.csv")]
    years = np.array([int(row["year_to"] or 0) for row in records])
    limits = latest_years(shipped_head(), features) + PLAINLY_OLDER_YEARS
    old, recent = (years > 0) & (years < 1980), years >= 2000
    print(f"Other photographs taken for backs: {share(like_backs(DEFAULT_ENCODER, features))}")
    print(f"From before 1980, and too old for {COPIED_IN}: {share(limits[old] < COPIED_IN)}")
    print(f"From 2000 on, and too old for their own year: {share(limits[recent] < years[recent])}")


def rows(file: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(file.read_text("utf-8").splitlines(keepends=True)))


def share(found: np.ndarray) -> str:
    return f"{found.sum():,} of {len(found):,}"


if __name__ == "__main__":
    main()
