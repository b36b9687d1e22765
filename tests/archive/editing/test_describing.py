import pytest

from tdir_core import TdirError
from tests.archives import Scan


def by_words(archive, words):
    return sorted(match.photograph.id for match in archive.search(words=words, k=99).matches)


def test_an_edit_is_shown_searched_logged_and_undone(archive):
    describe = archive.cataloguing.describe
    texts = {"title": " The  quay ", "description": "Cranes.\r\nFog.", "creator": "Oduya"}
    first = describe([1, 2], texts, by="Ana")
    second = describe([2], {"title": "The lock", "place": "Brügge"}, by="Bo")
    one, two = archive.photographs([1, 2])
    assert (one.title, one.description, one.creator) == ("The quay", "Cranes.\nFog.", "Oduya")
    assert (two.title, two.place, two.creator) == ("The lock", "Brügge", "Oduya")
    assert list(two.fields) == ["Place", "Donor", "Description"]  # the catalogue's own column
    assert sorted(two.edited) == ["creator", "description", "place", "title"]
    assert [by_words(archive, word) for word in ("quay", "brugge", "fog")] == [[1], [2], [1, 2]]
    assert [m.photograph.id for m in archive.search(fields={"Place": "brugge"}).matches] == [2]
    latest = archive.review.history(2)[0]
    assert (latest.made_by, latest.edits) == ("Bo", {"title": "The lock", "place": "Brügge"})

    archive.review.undo(second.batch)
    assert (by_words(archive, "quay"), by_words(archive, "brugge")) == ([1, 2], [])
    archive.review.undo(first.batch)
    assert (archive.photograph(2).title, archive.photograph(2).edited) == ("A car, number 1", ())


def test_an_edit_outlives_a_new_catalogue_and_leaves_decided_dates_alone(archive):
    archive.review.decide("accepted", [1], by="Ana")
    archive.review.decide("rejected", [5], by="Ana")
    archive.cataloguing.describe([1, 5], {"title": "Mine", "place": ""}, by="Ana")
    archive.store.db.execute("""UPDATE records SET title = 'New', fields = '{"Place": "Ypres"}'""")
    one, five = archive.photographs([1, 5])
    assert (one.title, one.fields, by_words(archive, "mine")) == ("Mine", {}, [1, 5])
    assert (one.date_source, five.rejected) == ("accepted_estimate", True)


def test_keywords_join_those_that_each_photograph_has(archive_of):
    archive = archive_of(
        Scan("a.jpg", record={"fields": {"dc:subject": "Car|Rain"}}), Scan("b.jpg")
    )
    assert archive.cataloguing.suggest([1]).keywords == []
    assert archive.cataloguing.suggest([1, 2]).keywords == ["car"]
    assert archive.photograph(2).keywords == ""
    archive.cataloguing.describe([1, 2], {}, by="Ana", add_keywords="car; Smith, John")
    assert [each.fields for each in archive.photographs()] == [
        {"dc:subject": "Car; Rain; Smith, John"},
        {"dc:subject": "car; Smith, John"},
    ]


def test_visitors_get_an_edited_title_but_no_private_column(archive):
    archive.cataloguing.describe([1], {"title": "Quay", "description": "The informer"}, by="Ana")
    visitors = archive.for_visitors()
    assert (visitors.photograph(1).description, by_words(visitors, "informer")) == ("", [])
    assert by_words(visitors, "quay") == by_words(archive.for_visitors(["Description"]), "inform")


@pytest.mark.parametrize(
    ("texts", "said"),
    [
        ({"date": "1950"}, "cannot be edited"),
        ({"title": "x" * 5000}, "too long"),
        ({"title": "A car, number 0"}, "Nothing was changed"),
    ],
)
def test_what_cannot_be_saved_is_refused(archive, texts, said):
    with pytest.raises(TdirError, match=said):
        archive.cataloguing.describe([1], texts, by="Ana")
    assert archive.review.history(1) == []
