import json
import shutil
import subprocess
import zipfile

import numpy as np
import pytest
import tifffile
from PIL import Image, PngImagePlugin

from tdir_app.exports import ExportError, export
from tdir_core import Archive
from tdir_core.files import digest_of
from tdir_core.sources.embedded import read_embedded
from tests.archives import Scan, make_archive
from tests.scans import scan, xmp

OWN = xmp(
    'xmp:Rating="4" photoshop:DateCreated="1901"',
    '<dc:title><rdf:Alt><rdf:li xml:lang="x-default">Old</rdf:li></rdf:Alt></dc:title>',
)
KEPT = ["own.jpg", "own.png", "own.tif"]
EMBEDDED = [*KEPT, "bare.jpg", "bare.png", "big-endian.tif", "big.tif"]


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return tmp_path_factory.mktemp("embedding") / "photos"


@pytest.fixture(scope="module")
def archive(photos):
    files = [*EMBEDDED, "other.webp", "cut.jpg", "gone.jpg"]
    folder = make_archive(photos.parent, [Scan(file) for file in files])
    text = PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", OWN.decode(), zip=True)
    contents = {
        "own.jpg": scan(1, xmp=OWN),
        "own.png": scan(2, "PNG", pnginfo=text),
        "own.tif": scan(3, "TIFF", tiffinfo={700: OWN}, dpi=(600, 600)),
        "bare.png": scan(4, "PNG"),
        "other.webp": scan(5, "WEBP"),
        "cut.jpg": scan(6)[:30],
    }
    for name, content in contents.items():
        (photos / name).write_bytes(content)
    pages = np.random.default_rng(0).integers(0, 2**16, (2, 31, 33), np.uint16)
    tifffile.imwrite(photos / "big-endian.tif", pages, byteorder=">", photometric="minisblack")
    tifffile.imwrite(photos / "big.tif", pages, bigtiff=True, photometric="minisblack")
    (photos / "gone.jpg").unlink()
    with Archive.open(folder) as opened:
        for name in files[:-1]:
            saved = (digest_of(photos / name), name)
            opened.store.db.execute("UPDATE photographs SET digest = ? WHERE file = ?", saved)
        ids = range(1, len(files) + 1)
        opened.review.decide("typed", ids, by="Ada", date_text="1920s")
        texts = {"title": "Liège & <b>", "creator": "Peeters, Jan; Smit, An", "place": "Quay"}
        opened.cataloguing.describe(ids, texts | {"keywords": "crane; ship"}, by="Ada")
        yield opened


@pytest.fixture(scope="module")
def copies(archive, photos):
    before = {path: path.read_bytes() for path in photos.iterdir()}
    folder = export(archive, archive.photographs(), photos.parent / "copies", preset="embedded")
    assert {path: path.read_bytes() for path in photos.iterdir()} == before
    return folder


@pytest.mark.parametrize("name", EMBEDDED)
def test_a_copy_has_the_same_pixels_and_reads_back(copies, photos, name):
    pixels = tifffile.imread if name.endswith(".tif") else lambda path: np.array(Image.open(path))
    assert np.array_equal(pixels(copies / name), pixels(photos / name))
    said = read_embedded(copies / name)
    assert (said.title, said.date, said.keywords) == ("Liège & <b>", "1920/1929", "crane; ship")


@pytest.mark.skipif(not shutil.which("exiftool"), reason="needs exiftool")
def test_exiftool_finds_the_new_metadata_beside_what_was_there(copies, photos):
    def read(folder):
        command = ["exiftool", "-json", "-a", "-validate", "-all", *EMBEDDED]
        output = subprocess.run(command, capture_output=True, check=True, cwd=folder).stdout
        return zip(EMBEDDED, json.loads(output), strict=True)

    for (name, tags), (_, before) in zip(read(copies), read(photos), strict=True):
        assert tags.get("Validate") in ("OK", before.get("Validate")), name
        assert (tags["Title"], tags["Location"]) == ("Liège & <b>", "Quay")
        assert (tags["Creator"], tags["Subject"]) == (
            ["Peeters, Jan", "Smit, An"],
            ["crane", "ship"],
        )
        assert (tags["Date"], tags["ArtworkCircaDateCreated"]) == ("1920-01/1929-12", "1920–1929")
        assert not {"DateCreated", "CircaDateCreated"} & set(tags)
        assert tags.get("Rating") == (4 if name in KEPT else None)


def test_what_cannot_hold_metadata_gets_a_sidecar_and_is_reported(copies, photos):
    report = (copies / "Not embedded.txt").read_text("utf-8").splitlines()
    assert [line.partition(":")[0] for line in report] == ["cut.jpg", "gone.jpg", "other.webp"]
    assert sorted(path.stem for path in copies.glob("*.xmp")) == ["cut", "gone", "other"]
    assert (copies / "other.webp").read_bytes() == (photos / "other.webp").read_bytes()


def test_no_picture_is_ever_replaced(archive, copies, photos, tmp_path):
    for folder, cause in ((copies, "there already"), (photos, "photo folder")):
        with pytest.raises(ExportError, match=cause):
            export(archive, archive.photographs(), folder, preset="embedded")
    path = export(archive, archive.photographs(), tmp_path / "out.zip", preset="embedded")
    with zipfile.ZipFile(path) as package:
        assert package.read("own.tif") == (copies / "own.tif").read_bytes()
