"""Made-up scans, and what an archive holds of them."""

import io

import numpy as np
from PIL import Image

from tdir_core.archive.records.photographs import read_photographs
from tdir_core.archive.store.database import Store


def scan(seed, kind="JPEG", size=(96, 64), **options):
    """A picture file's bytes; the same seed gives the same bytes."""
    blotches = np.random.default_rng(seed).integers(0, 256, (4, 6, 3), np.uint8)
    buffer = io.BytesIO()
    Image.fromarray(blotches).resize(size).save(buffer, kind, **options)
    return buffer.getvalue()


def put(folder, files):
    """Write {name: a scan's seed, or text, or bytes} under `folder`."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = scan(content) if isinstance(content, int) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def photographs(archive):
    with Store(archive) as store:
        return {each.file: each for each in read_photographs(store)}


def query(archive, sql, *parameters):
    with Store(archive) as store:
        return [tuple(row) for row in store.db.execute(sql, parameters)]


def contents(archive):
    """Everything by which two archives of the same photographs could differ."""
    tables = (
        "roots",
        "photographs",
        "places",
        "listings",
        "entries",
        "records",
        "estimates",
        "words",
    )
    found = {table: query(archive, f"SELECT * FROM {table}") for table in tables}
    return found | {"thumbnails": {p.name: p.read_bytes() for p in archive.glob("*/*/*.jpg")}}


def xmp(attributes="", elements=""):
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" '
        'xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/" '
        f'xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:tdir="urn:tdir:ns:1.0/" {attributes}>'
        f"{elements}</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()
