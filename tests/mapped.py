"""Small archives of made-up vectors, for the map."""

import numpy as np

from tdir_core.archive.layout.view import MapView
from tdir_core.archive.store import Store, pack
from tdir_core.archive.tables import PhotographTable
from tdir_core.arrays import unit
from tdir_core.vision.encoder import EncoderId

WIDTH = 16


def empty_store(folder):
    return Store.create(folder, EncoderId("made-up"), WIDTH)


def look(subject, seed):
    """The features of one picture of subject number `subject`."""
    return unit(np.eye(WIDTH)[subject] + np.random.default_rng(seed).normal(0, 0.05, WIDTH))


def add(store, subject=0, year=None, *, dated=False, objects=(), place=None, **record):
    """Add a photograph that looks like `year`, and whose catalogue says so if it is `dated`."""
    with store.transaction() as db:
        photograph = db.execute(
            "INSERT INTO photographs (file, digest, width, height) VALUES ('a.jpg', '', 1, 1)"
        ).lastrowid
        for category in (None, *objects):
            db.execute(
                "INSERT INTO entries (photograph_id, category, features) VALUES (?, ?, ?)",
                (photograph, category, pack(look(subject, photograph))),
            )
        if year:
            db.execute(
                "INSERT INTO estimates (photograph_id, head, year, low, high, curve) "
                "VALUES (?, 'made-up', ?, ?, ?, x'')",
                (photograph, year, year - 5, year + 5),
            )
        if dated:
            record |= {"year_from": year, "year_to": year, "date_source": "catalogue"}
        record["photograph_id"] = photograph
        db.execute(
            f"INSERT INTO records ({', '.join(record)}) VALUES ({', '.join('?' * len(record))})",
            list(record.values()),
        )
        if place:
            db.execute("INSERT INTO layout VALUES (?, ?, ?, ?, ?, 0)", (photograph, *place, *place))
    return photograph


def view_of(store):
    """The map as a visitor sees it."""
    facts = PhotographTable.read(store)
    return MapView(store, facts, facts.audience == 0)
