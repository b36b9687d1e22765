"""Hide made-up derivatives among photographs, and count what is found rightly and wrongly.

python -m benchmarks.derivatives ../shared/photos

The folder holds a folder for each collection. Everything runs on one thread.
"""

import argparse
import io
import tempfile
import time
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks.prints import DERIVATIVES, SHARED, Random, make_derivative, make_stranger
from tdir_core.archive.records.previews import as_jpeg
from tdir_core.vision.derivatives import find_derivatives, remember_features
from tdir_core.vision.local_features import Details, same_picture

TUNED_ON = ["idaho", "ravenna", "notre-dame"]
_STRANGERS = 24  # of each kind. Four times as many photographs are set aside to make them.

Pairs = dict[tuple[Path, Path], bool]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("photos", type=Path)
    parser.add_argument("--collections", nargs="+", help="by default, those it was not tuned on")
    parser.add_argument("--each", type=int, default=50, help="derivatives of each kind")
    parser.add_argument("--list", action="store_true", help="name the untouched pairs reported")
    asked = parser.parse_args()
    names = asked.collections or {each.name for each in asked.photos.iterdir()} - {*TUNED_ON}
    files = sorted(file for name in names for file in (asked.photos / name).glob("*.jpg"))
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder:
        measure(files, Path(folder), asked.each, asked.list)


def measure(files: list[Path], folder: Path, each: int, listed: bool) -> None:
    random, cache = np.random.default_rng(0), folder / "cache"
    files = [files[at] for at in random.permutation(len(files))]
    spare, files = [opened(file) for file in files[: 4 * _STRANGERS]], files[4 * _STRANGERS :]

    def thumbnail(name: str, picture: Path | bytes) -> Path:
        (folder / name).write_bytes(as_jpeg(opened(picture), 400))
        return folder / name

    def find(sources: list[Path], candidates: list[Path]) -> tuple[Pairs, float]:
        start = time.process_time()
        found = find_derivatives(sources, candidates, cache, workers=1)
        return {(one.source, one.candidate): one.sure for one in found}, time.process_time() - start

    untouched = [thumbnail(f"{file.parent.name}-{file.name}", file) for file in files]
    made: dict[str, list[tuple[Path, Path]]] = {kind: [] for kind in DERIVATIVES}
    for at, kind in enumerate(DERIVATIVES * each):
        jpeg = make_derivative(opened(files[at]), kind, some(spare, random), random)
        made[kind].append((untouched[at], thumbnail(f"made-{at}.jpg", jpeg)))
    sources, derived = map(list, zip(*(p for pairs in made.values() for p in pairs), strict=True))
    everything = untouched + derived

    start = time.process_time()
    remember_features(everything, cache, workers=1)
    reading = (time.process_time() - start) / len(everything)
    forward, back = find(sources, everything)[0], find(derived, untouched)[0]
    print("| Derivative | Sure | Unsure | Missed | The other way round | `same_picture` finds |")
    print("|---|---|---|---|---|---|")
    start = time.process_time()
    for kind, pairs in made.items():
        there = shares([forward.get(pair) for pair in pairs])
        again = shares([back.get(pair[::-1]) for pair in pairs])
        strict = np.mean([same_picture(*(Details(opened(one)) for one in pair)) for pair in pairs])
        print(f"| {kind} | {' | '.join(there)} | {', '.join(again)} | {strict:.0%} |")
    baseline = (time.process_time() - start) / len(derived)

    print("\n| Unrelated, with the same | Pairs | Sure | Unsure |\n|---|---|---|---|")
    for kind in SHARED:
        jpegs = (make_stranger(spare[at::_STRANGERS], kind, random) for at in range(_STRANGERS))
        alike = [thumbnail(f"same {kind} {at}.jpg", jpeg) for at, jpeg in enumerate(jpegs)]
        wrong = Counter(sure for one in alike for sure in find([one], alike)[0].values())
        print(f"| {kind} | {len(alike) * (len(alike) - 1)} | {wrong[True]} | {wrong[False]} |")

    among, whole = find(untouched, untouched)
    print(f"\nOf {len(untouched)} untouched photographs, each restricted one brings in others:")
    for sure, count in sorted(Counter(among.values()).items()):
        print(f"{count / len(untouched):.3f} as {'sure' if sure else 'unsure'}, {count} in all")
    for (source, candidate), certain in among.items() if listed else ():
        print(source.name, candidate.name, "sure" if certain else "unsure")

    few = [find(untouched[at : at + 3], everything)[1] for at in range(0, 15, 3)]
    kept = np.mean([file.stat().st_size for file in cache.glob("*/*.npz")])
    size = np.mean([file.stat().st_size for file in everything])
    print(f"\nFeatures take {kept / 1e3:.0f} kB, and a thumbnail {size / 1e3:.0f} kB.")
    print("\n| Processor time | |\n|---|---|")
    print(f"| Features of one thumbnail | {reading * 1e3:.0f} ms |")
    print(f"| 3 sources, {len(everything)} candidates | {min(few):.1f} to {max(few):.1f} s |")
    print(f"| {len(untouched)} sources, 5 candidates | {find(untouched, derived[:5])[1]:.1f} s |")
    print(f"| {len(untouched)} sources, as many candidates | {whole:.1f} s |")
    print(f"| `same_picture`, for one pair | {baseline * 1e3:.0f} ms |")


def opened(picture: Path | bytes) -> Image.Image:
    with Image.open(io.BytesIO(picture) if isinstance(picture, bytes) else picture) as image:
        return image.convert("RGB")


def some(pictures: list[Image.Image], random: Random) -> list[Image.Image]:
    return [pictures[at] for at in random.choice(len(pictures), 8, replace=False)]


def shares(verdicts: list[bool | None]) -> list[str]:
    return [f"{verdicts.count(each) / len(verdicts):.0%}" for each in (True, False, None)]


if __name__ == "__main__":
    main()
