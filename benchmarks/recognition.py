"""Save a folder's pictures anew under other names, and count whose work each would be given.

python -m benchmarks.recognition ../shared/photos/* ../shared/postcards

In each folder, every fifth picture is new to the archive and every fifth known one is dropped, and
all move one name along. The baseline goes by the name.
"""

import argparse
import io
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from PIL import Image, ImageOps

from tdir_core.archive.indexing.recognition import Scan, recognise
from tdir_core.archive.records.previews import THUMBNAIL_SIDE, as_jpeg
from tdir_core.archive.writing.lines import LIKE_A_BACK
from tdir_core.sources.pictures import load_picture
from tdir_core.vision.text import bare_paper

MOST = 150  # of a folder, in its order, so that the frames of a sitting stay together
CHANGES: dict[str, Callable[[Image.Image], Image.Image]] = {
    "saved again": lambda image: image,
    "smaller": lambda image: ImageOps.scale(image, 0.6),
    "turned": lambda image: image.rotate(90, expand=True),
    "inverted": ImageOps.invert,
    "toned": lambda image: ImageOps.colorize(image.convert("L"), "#3b2410", "#f3e2bf"),
}
OUTCOMES = ("followed", "asked", "missed", "wrong", "wrong by name")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", type=Path, nargs="+")
    folders = [each for each in parser.parse_args().folders if each.is_dir()]
    counts, seconds, files = {change: Counter[str]() for change in CHANGES}, 0.0, 0
    for folder in folders:
        pictures = [load_picture(file).image for file in sorted(folder.glob("*.jpg"))[:MOST]]
        known = {n: scan(n, each) for n, each in enumerate(pictures) if n % 5 != 0}
        for change, make in CHANGES.items():
            new = {n: scan(n - 1, saved(make(x))) for n, x in enumerate(pictures) if n % 5 != 4}
            start = time.process_time()
            found = recognise(new, known, lambda done, total: None)
            seconds, files = seconds + time.process_time() - start, files + len(new)
            for n in new:
                counts[change]["wrong by name"] += n - 1 in known
                if n in found.same:
                    counts[change]["followed" if found.same[n] == n else "wrong"] += 1
                elif n in known:
                    counts[change]["asked" if (n, n) in found.alike else "missed"] += 1
    print(f"| The files are | {' | '.join(OUTCOMES)} |\n{'|---' * (len(OUTCOMES) + 1)}|")
    for change, counted in counts.items():
        print(f"| {change} | {' | '.join(str(counted[each]) for each in OUTCOMES)} |")
    print(f"\nProcessor time for a file, its decoding aside: {1000 * seconds / files:.0f} ms.")


def saved(image: Image.Image) -> Image.Image:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=75)
    return Image.open(file)


def scan(number: int, image: Image.Image) -> Scan:
    thumbnail = as_jpeg(image, THUMBNAIL_SIDE)
    return Scan(f"{number}.jpg", lambda: thumbnail, bare_paper(image) >= LIKE_A_BACK)


if __name__ == "__main__":
    main()
