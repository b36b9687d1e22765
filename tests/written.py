"""Scans with writing on them: drawn for the real reader, or stored as if they had been read."""

import io

from PIL import Image, ImageDraw, ImageFont

from tdir_core.archive.indexing.storing import write_bare_paper
from tdir_core.archive.store.database import Store
from tdir_core.archive.writing.lines import keep_reading
from tdir_core.archive.writing.pairing import pair_scans
from tdir_core.vision.detector import Box
from tdir_core.vision.text import TextLine
from tests.archives import Scan, make_archive

MARKUP = "=1+1 <img src=x onerror=alert(1)>"
# By id. The second is the back of the first by its name, and the fourth looks like a back.
PLAIN, VERSO, FRONT, PAPER, CAPTIONED, CONTRADICTED, SIGN, SECRET = range(1, 9)
_BOX = (
    (Scan("box/01.jpg"), []),
    (Scan("box/01_verso.jpg"), ["Tel. 1921", "Familie Quist, 12 juni 1949", MARKUP]),
    (Scan("box/02.jpg", "boat"), []),
    (Scan("box/03.jpg"), ["Zomer 1931", "Tante Wilhelmina"]),
    (Scan("box/04.jpg", "dress"), ["Datering 1953"]),
    (Scan("box/05.jpg", "car", 1960, (1960, 1960), {"title": "A lorry"}), ["3 May 1958"]),
    (Scan("box/zeppelin-06.jpg", "boat", 1900), ["Kerkstraat", "LEWISTONBAKERY"]),
    (Scan("box/07.jpg", record={"restricted": 1}), ["Kerkstraat, 4 May 1944"]),
)


def written_archive(folder):
    archive = make_archive(folder, [scan for scan, _ in _BOX])
    with Store(archive) as store:
        for number, (_, texts) in enumerate(_BOX, 1):
            write_bare_paper(store.db, number, number in (VERSO, PAPER))
            keep_reading(store, number, lines(*texts))
        pair_scans(store)
    return archive


def lines(*texts, top=0.85):
    """One under the other, by default where captions are."""
    return [
        TextLine(text, 0.99, Box(0.1, top + 0.04 * n, 0.6, top + 0.04 * n + 0.03))
        for n, text in enumerate(texts)
    ]


def paper(*texts, size=(480, 320), letters=26, turn=0):
    """A typed back."""
    image = Image.new("RGB", size, (236, 228, 205))
    font = ImageFont.load_default(letters)
    for number, text in enumerate(texts):
        at = size[0] // 8, size[1] // 4 + 2.5 * letters * number
        ImageDraw.Draw(image).text(at, text, (40, 40, 60), font)
    return image.rotate(turn, expand=True)


def jpeg(image):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=90)
    return file.getvalue()
