from tdir_core.sources.dates import YearRange


def test_only_an_approximate_range_widens_and_an_open_end_stays_open():
    assert YearRange(1920, 1925).widened(3) == YearRange(1920, 1925)
    assert YearRange(1920, 1925, True).widened(3) == YearRange(1917, 1928, True)
    assert YearRange(None, 1925, True).widened(3) == YearRange(None, 1928, True)


def test_closed():
    assert YearRange(1920, 1920).closed
    assert not YearRange(1920, None).closed
