import pytest

from tdir_core import Archive, Example, TdirError
from tdir_core.archive import through_time as module
from tdir_core.archive.through_time import Decade, through_time
from tests.archives import Scan, make_archive


@pytest.fixture
def archive(tmp_path):
    """Boats give way to cars. The 1980s have one car, which is restricted."""
    held = {1905: "boat boat boat boat", 1935: "boat boat boat car", 1965: "car car"}
    scans = [
        Scan(f"{year}-{n}.jpg", name, year, (year, year))
        for year, names in held.items()
        for n, name in enumerate(names.split())
    ]
    scans.append(Scan("sealed.jpg", "car", 1985, (1985, 1985), {"restricted": 1}))
    with Archive.open(make_archive(tmp_path, scans)) as archive:
        yield archive


def test_each_decade_has_its_own_share_and_its_own_matches(archive):
    story = through_time(archive.for_visitors(), "cars")
    assert [(each.first, each.share) for each in story.decades] == [
        (1900, 0),
        (1930, 0.25),
        (1960, 1),
    ]
    assert story.decades[0].matches == []
    assert sorted(match.photograph.id for match in story.decades[2].matches) == [9, 10]


def test_an_example_is_counted_where_its_look_alikes_are(archive):
    alike = "(SELECT features FROM entries WHERE photograph_id = 9 AND category IS NULL)"
    archive.store.db.execute(
        f"INSERT INTO entries (photograph_id, category, features) VALUES (2, 'car', {alike})"
    )
    story = through_time(archive, like=(Example(9),))
    assert [each.showing for each in story.decades] == [1, 0, 1, 0]


def test_a_full_decade_is_sampled(archive, monkeypatch):
    monkeypatch.setattr(module, "SAMPLE", 2)
    first = through_time(archive, "boat").decades[0]
    assert (first.photographs, first.examined, first.share, len(first.matches)) == (4, 2, 1, 4)


def test_few_photographs_give_a_wide_range():
    few, many = (Decade((1900, 1909), 4 * n, 0, 4 * n, n, []) for n in (1, 100))
    assert few.share_range == pytest.approx((0.078, 0.567), abs=0.001)
    assert many.share_range == pytest.approx((0.223, 0.279), abs=0.001)


def test_no_subject(archive):
    with pytest.raises(TdirError, match="Say what to follow"):
        through_time(archive, "  ")
