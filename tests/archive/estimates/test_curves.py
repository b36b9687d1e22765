from dataclasses import replace

import numpy as np
import pytest

from tdir_core import Archive
from tdir_core.archive.estimates.curves import pack_curves, unpack_curves
from tdir_core.archive.estimates.heads import adopt_head
from tdir_core.archive.store.values import pack
from tdir_core.model.checkpoint import sealed, text_head
from tdir_core.model.periods import FORMAT_1_CALENDAR, Calendar
from tests.model import world
from tests.model.stores import make_store

LONG, SHORT = Calendar(1820, 2060), Calendar(1900, 1950)


def certain(calendar, year):
    return calendar.range_curves(np.array([year]), np.array([year]))


@pytest.mark.parametrize(
    ("calendar", "years"), [(LONG, [1930, 1845, 1920]), (SHORT, [1930, 1900, 1920])]
)
def test_a_stored_curve_keeps_its_years_on_any_calendar(calendar, years):
    blobs = [
        pack(certain(FORMAT_1_CALENDAR, 1930)[0]),
        *pack_curves(certain(LONG, 1845), LONG),
        *pack_curves(certain(SHORT, 1920), SHORT),
    ]
    assert (unpack_curves(blobs, calendar) @ calendar.years).tolist() == years


def test_curves_are_searched_as_before_under_a_head_with_more_years(tmp_path, monkeypatch):
    monkeypatch.setenv("TDIR_CACHE", str(tmp_path / "cache"))
    archive = Archive(make_store(tmp_path / "archive", world.make_samples(60), undated=60))

    def best():
        return [each.photograph.id for each in archive.search(year=1925, k=5).matches]

    before = best()
    longer = text_head(world.WordEncoder(), world.CATEGORIES, calendar=LONG)
    adopt_head(archive.store, sealed(replace(longer, name="longer")))
    assert archive.head.years[[0, -1]].tolist() == [1820, 2060]
    assert best() == before
