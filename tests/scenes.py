"""Drawn pictures with detail enough to be told apart by their local features."""

from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from tdir_core.archive.store.database import Store
from tdir_core.files import digest_of
from tests.archives import Scan, make_archive


def scene(seed, size=(480, 360), shapes=400):
    """The same seed gives the same jumble of shapes."""
    random = np.random.default_rng(seed)
    image = Image.new("RGB", size, "grey")
    drawing = ImageDraw.Draw(image)
    for _ in range(shapes):
        corners = random.uniform(0, 1, 2) * size + random.uniform(-35, 35, (4, 2))
        drawing.polygon(corners.ravel().tolist(), tuple(random.integers(0, 256, 3).tolist()))
    return image.filter(ImageFilter.GaussianBlur(0.7))


def sitting(backdrop, sitter, left=190):
    """Somebody who fills a twelfth of the picture."""
    image = scene(backdrop)
    image.paste(scene(sitter, (90, 160), 50), (left, 110))
    return image


def archive_of_pictures(folder, pictures, scans=None):
    """An archive of {file: image} in which no copies have been sought yet."""
    archive = make_archive(folder, scans or [Scan(file) for file in pictures])
    with Store(archive) as store:
        store.db.execute("DELETE FROM copies")
        store.db.execute("DELETE FROM compared")
        for file, image in pictures.items():
            image.save(folder / "photos" / file)
            saved = "UPDATE photographs SET width = ?, height = ?, digest = ? WHERE file = ?"
            store.db.execute(saved, (*image.size, digest_of(folder / "photos" / file), file))
    return archive


def shows(file, seeds):
    """Which of these scenes a picture file is, as it was drawn."""

    def small(image):
        return np.asarray(image.convert("L").resize((24, 18)), float).ravel()

    seen = small(Image.open(file))
    fits = {seed: np.corrcoef(seen, small(_drawn(seed)))[0, 1] for seed in seeds}
    best = max(fits, key=fits.get)
    return best if fits[best] > 0.8 else None


_drawn = cache(scene)
