from tdir_core.archive.dating import set_span
from tdir_core.archive.restriction import restrict
from tdir_core.archive.review.decisions import decide, undo
from tdir_core.archive.review.queues import read_queue
from tdir_core.archive.selection import Scope
from tests.archives import Scan


def test_the_undated_wait_with_the_narrowest_range_first(archive):
    set_span(archive.store, "folder", "dress", 1950, 1952)
    waiting = archive.photographs(read_queue(archive))
    assert sorted(each.id for each in waiting) == list(range(1, 61, 4))
    widths = [each.year_to - each.year_from for each in waiting]
    assert widths == sorted(widths)
    assert waiting[0].file.startswith("dress/")


def test_every_decision_leaves_the_queue_and_undo_returns_it(archive):
    before = read_queue(archive)
    batches = [
        decide(archive.store, "accepted", [1], by="Ana").batch,
        decide(archive.store, "rejected", [5], by="Ana").batch,
        decide(archive.store, "typed", [9], by="Ana", date_text="1941").batch,
    ]
    assert set(before) - set(read_queue(archive)) == {1, 5, 9}
    assert read_queue(archive, "rejected") == [5]
    for batch in batches:
        undo(archive.store, batch)
    assert read_queue(archive) == before


def test_a_rejected_photograph_returns_only_with_a_different_proposal(archive):
    turned_down = archive.photograph(1)
    decide(archive.store, "rejected", [1], by="Ana")
    set_span(archive.store, "folder", "car", turned_down.year_from, turned_down.year)
    assert 1 not in read_queue(archive)
    set_span(archive.store, "folder", "car", turned_down.year_to + 1, None)
    assert 1 in read_queue(archive)


def test_a_scope_is_a_folder_with_those_below_it_or_a_series(archive_of):
    archive = archive_of(
        Scan("box/a.jpg"),
        Scan("box/inner/b.jpg", record={"collection": "Harbour"}),
        Scan("box 2/c.jpg", record={"collection": "Harbour"}),
        Scan("b%/d.jpg"),
        Scan("box/back.jpg", record={"is_back": 1}),
    )
    assert sorted(read_queue(archive, scope=Scope(folder="box"))) == [1, 2]
    assert sorted(read_queue(archive, scope=Scope(collection="Harbour"))) == [2, 3]
    assert read_queue(archive, scope=Scope(folder="b%")) == [4]


def test_visitors_get_nothing_restricted(archive):
    restrict(archive.store, [1])
    assert set(read_queue(archive)) - set(read_queue(archive.for_visitors())) == {1}
