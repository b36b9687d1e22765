"""Small archives of made-up vectors, for the map."""

import numpy as np

from tdir_core.archive.estimates.tables import PhotographTable
from tdir_core.archive.exploring.map_view import MapView
from tdir_core.archive.indexing.storing import add_with_record
from tdir_core.archive.store.database import Store
from tdir_core.archive.store.values import pack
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
        if dated:
            record |= {"year_from": year, "year_to": year, "date_source": "catalogue"}
        content = {"file": "a.jpg", "digest": str(store.count()), "width": 1, "height": 1}
        photograph = add_with_record(db, content, record)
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
        if place:
            db.execute("INSERT INTO layout VALUES (?, ?, ?, ?, ?, 0)", (photograph, *place, *place))
    return photograph


def view_of(store):
    """The map as a visitor sees it."""
    table = PhotographTable.read(store)
    return MapView(store, table, table.audience == 0)
