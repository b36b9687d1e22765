"""A server with a login, whose archive holds things that visitors must not see."""

from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

from tests.archives import Scan, make_archive, sample_scans
from tests.serving import serving

EDITOR = ("ada", "a long password")
RESTRICTED = 1  # its id
PRIVATE = ("informer", "sealed", "vermeulen", "donor", "secret police")


@dataclass
class Room:
    address: str
    archive: Path
    visitor: httpx.Client
    editor: httpx.Client


@contextmanager
def reading_room(folder):
    record = {"restricted": 1, "title": "Informer", "collection": "Secret police"}
    record["fields"] = {"Place": "Sealed room", "Sealed until": "2090"}
    secret = Scan("sealed/informer.jpg", "car", 1960, (1960, 1960), record)
    archive = make_archive(folder, [secret, *sample_scans()])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TDIR_DATA", str(folder / "data"))
        patch.setenv("TDIR_EDITORS", ":".join(EDITOR))
        with (
            serving(archive, host="0.0.0.0", public_fields=("Place",)) as address,
            httpx.Client(base_url=address, timeout=120) as visitor,
            httpx.Client(base_url=f"{address}edit/", auth=EDITOR, timeout=120) as editor,
        ):
            yield Room(address, archive, visitor, editor)


def leaks(content):
    return [word for word in PRIVATE if word.encode() in content.lower()]
