import pytest

from tdir_core.archive.indexing.records import Listing, make_record, years_in_name
from tdir_core.sources.catalogues import Row
from tdir_core.sources.dates import YearRange
from tdir_core.sources.embedded import Embedded


@pytest.mark.parametrize(
    ("path", "years"),
    [
        ("harbour_1934.jpg", (1934, 1934)),
        ("1950s/harbour.jpg", (1950, 1959)),
        ("1920-1925/box 3/0012.tif", (1920, 1925)),
        ("1950s/1954-06-01 wedding.jpg", (1954, 1954)),
        ("19540601_wedding.jpg", (1954, 1954)),
        ("1950s/IMG_1934.jpg", (1950, 1959)),
        ("IMG_1934.jpg", None),
        ("DSC1934.jpg", None),
        ("419345.jpg", None),
        ("1920x1080.jpg", None),
        ("1910 and 1960.jpg", None),
        ("2090.jpg", None),
    ],
)
def test_years_in_names(path, years):
    found = years_in_name(path)
    assert (found and found[1]) == (years and YearRange(*years))


@pytest.mark.parametrize(("accepted", "source"), [(True, "accepted_estimate"), (False, None)])
def test_an_exported_estimate_never_becomes_a_known_date(accepted, source):
    row = Row(1, estimate=YearRange(1950, 1960), estimate_accepted=accepted)
    assert make_record(Listing(row), Embedded()).date_source == source


def test_an_unreadable_date_is_kept_as_text():
    record = make_record(None, Embedded(date="when Anna was small"))
    assert (record.date_text, record.year_from, record.date_source) == (
        "when Anna was small",
        None,
        None,
    )
