"""The application reaches an archive only through `Archive`, and a visitor's holds nothing back."""

import ast
from operator import attrgetter
from pathlib import Path

import pytest

import tdir_app
from tdir_core import Archive, NotFound
from tdir_core.archive.records.scopes import Scope


def nodes_of_the_application():
    for file in Path(tdir_app.__file__).parent.rglob("*.py"):
        yield from ((file.name, node) for node in ast.walk(ast.parse(file.read_text("utf-8"))))


def test_the_application_never_touches_the_store():
    touching = [
        (file, node.lineno)
        for file, node in nodes_of_the_application()
        if isinstance(node, ast.Attribute) and node.attr in ("store", "cache")
    ]
    assert touching == []


@pytest.fixture
def archive(sample_archive):
    with Archive.open(sample_archive) as opened:
        opened.map.update()
        yield opened


def test_a_visitors_archive_returns_no_restricted_photograph(archive):
    def reached(reader):
        return {
            "records": [each.id for each in reader.photographs()],
            "table": reader.table.ids,
            "search": [each.photograph.id for each in reader.search(year=1950, k=99).matches],
            "queue": reader.queues.waiting(),
            "years": reader.timeline.between(1826, 2100),
            "map": reader.map.view().ids,
        }

    visitors, hidden = archive.for_visitors(), archive.queues.waiting()[0]
    assert all(hidden in ids for ids in reached(visitors).values())
    archive.restrictions.set([hidden])
    assert [way for way, ids in reached(visitors).items() if hidden in ids] == []
    assert all(hidden in ids for ids in reached(archive).values())
    for read in (
        visitors.photograph,
        visitors.thumbnail,
        visitors.features_of,
        visitors.dating.evidence,
    ):
        with pytest.raises(NotFound):
            read(hidden)


@pytest.mark.parametrize(
    "act",
    [
        lambda archive: archive.index("."),
        lambda archive: archive.lists.all(),
        lambda archive: archive.restrictions.all(),
        lambda archive: archive.restrictions.set([1], False),
        lambda archive: archive.review.decide("typed", [1], by="Ada", date_text="1950"),
        lambda archive: archive.review.latest(),
        lambda archive: archive.queues.waiting("doubts"),
        lambda archive: archive.queues.waiting(scope=Scope("harbour")),
        lambda archive: archive.learner,
        lambda archive: archive.sources.folders(),
        lambda archive: archive.original(1),
        lambda archive: archive.publish([], "unwritten"),
        lambda archive: archive.dating.proposals([1]),
        lambda archive: archive.queues.conflict(1),
        lambda archive: archive.sorting.series([1]),
        lambda archive: archive.map.update(),
        lambda archive: archive.writing.add(1, "1931", by="Ada"),
        *map(attrgetter, ["removal", "spans", "backs", "held_back", "questions", "upkeep"]),
        *map(attrgetter, ["cataloguing", "learning", "closer_look", "training"]),
    ],
)
def test_a_visitors_archive_refuses_an_editors_work(archive, act):
    with pytest.raises(NotFound, match="for editors"):
        act(archive.for_visitors())
