"""An archive's dated photographs, as a head is trained and measured on them."""

import numpy as np

from tdir_core.archive.dating import CIRCA_YEARS
from tdir_core.archive.store import Store
from tdir_core.model.periods import YEARS
from tdir_core.model.samples import Samples

MOST_PHOTOGRAPHS = 15_000
_MOST_OBJECTS = 60_000
_WIDEST_RANGE = 30


def read_samples(store: Store, most: int = MOST_PHOTOGRAPHS, seed: int = 0) -> Samples:
    """Photographs with a date that a person gave, never an estimate, accepted or not.

    A larger archive is sampled at random, which bounds time and memory.
    """
    rng = np.random.default_rng(seed)
    with store.snapshot() as db:
        rows = db.execute(
            "SELECT s.photograph_id, s.year_from, s.year_to, s.approximate, "
            "coalesce(collection, ''), coalesce('item ' || item, 'scan ' || s.photograph_id) "
            "FROM stated_dates s LEFT JOIN records r USING (photograph_id) "
            "WHERE s.year_to - s.year_from BETWEEN 0 AND ? AND s.year_to >= ? AND s.year_from <= ? "
            "AND NOT coalesce(is_back, 0) ORDER BY 1",
            # Photographs a little older than the calendar still teach what its start looks like.
            (_WIDEST_RANGE, int(YEARS[0]) - 25, int(YEARS[-1])),
        ).fetchall()
        stated = {rows[index][0]: rows[index] for index in rng.permutation(len(rows))[:most]}
        entries = store.entries(stated)

    whole = np.array([category is None for category in entries.categories], bool)
    ids = entries.photograph_ids[whole]
    places = {photograph_id: place for place, photograph_id in enumerate(ids.tolist())}
    objects = np.sort(rng.permutation(np.flatnonzero(~whole))[:_MOST_OBJECTS])

    def column(number: int, kind: type) -> np.ndarray:
        return np.array([stated[each][number] for each in places], kind)

    first, last, approximate = (column(number, int) for number in (1, 2, 3))
    collections, items = column(4, str), column(5, str)
    # Only a bare "about 1930" is widened: "about the 1930s" is already as wide as its doubt.
    slack = CIRCA_YEARS * approximate * (last - first < CIRCA_YEARS)
    return Samples(
        ids=ids,
        photographs=entries.features[whole],
        year_from=first - slack,
        year_to=last + slack,
        collections=collections,
        items=np.unique(items, return_inverse=True)[1],
        objects=entries.features[objects],
        owners=np.array([places[each] for each in entries.photograph_ids[objects].tolist()], int),
        categories=np.array([entries.categories[index] for index in objects], str),
    )
