"""The planted world of `tests.model.world`, as an archive."""

from tdir_core.archive.estimates.dating import refresh_estimates
from tdir_core.archive.estimates.heads import adopt_head
from tdir_core.archive.indexing.storing import add_with_record
from tdir_core.archive.store.database import Store
from tdir_core.archive.store.values import pack
from tests.model import world


def make_store(folder, samples, undated=0):
    """The first `undated` photographs have no date. Set TDIR_CACHE first: prompts are cached."""
    store = Store.create(folder, world.WordEncoder.identity, world.WIDTH)
    with store.transaction() as db:
        for row, number in enumerate(samples.ids.tolist()):
            collection = str(samples.collections[row])
            file = f"{collection}/box {number % 2}/{number}.jpg"
            year = None if row < undated else int(samples.year_from[row])
            date = {"year_from": year, "year_to": year, "date_source": year and "catalogue"}
            add_with_record(
                db,
                {"id": number, "file": file, "digest": f"{number:040x}", "width": 1, "height": 1},
                date | {"collection": collection},
            )
            own = samples.owners == row
            entries = [(None, samples.photographs[row])]
            entries += zip(samples.categories[own].tolist(), samples.objects[own], strict=True)
            db.executemany(
                "INSERT INTO entries (photograph_id, category, features) VALUES (?, ?, ?)",
                [(number, category, pack(features)) for category, features in entries],
            )
        adopt_head(store, world.untrained_head())
        refresh_estimates(store)
    return store


def estimates(store):
    return {row[0]: dict(row) for row in store.db.execute("SELECT * FROM estimates")}


def decide(store, photograph_id, kind, year):
    store.db.execute(
        "INSERT INTO decisions (batch, photograph_id, kind, year_from, year_to, made_by, made_at) "
        "VALUES (1, ?, ?, ?, ?, 'Ada', '2026-01-01')",
        (photograph_id, kind, year, year),
    )
