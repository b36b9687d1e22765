import numpy as np
import pytest

from tdir_core.archive.review.decisions import decide, undo
from tdir_core.archive.review.doubts import chance_of, dates_to_doubt
from tdir_core.archive.review.evidence import evidence_for_photograph
from tdir_core.archive.selection import Scope
from tdir_core.archive.store import pack
from tdir_core.model.periods import range_curves
from tests.archives import Scan


def doubted(archive, **scope):
    return [doubt.photograph_id for doubt in dates_to_doubt(archive, Scope(**scope))]


def give_curve(archive, photograph_id, first, last, column="curve"):
    curve = pack(range_curves(np.array([first]), np.array([last]))[0])
    archive.store.db.execute(
        f"UPDATE estimates SET {column} = ? WHERE photograph_id = ?", (curve, photograph_id)
    )


def catalogue_says(archive, photograph_id, year):
    archive.store.db.execute(
        "UPDATE records SET year_from = ?1, year_to = ?1 WHERE photograph_id = ?2",
        (year, photograph_id),
    )


def test_a_date_far_from_the_picture_heads_the_list_before_any_learning(archive):
    catalogue_says(archive, 2, 2015)  # it looks like 1900
    assert doubted(archive)[0] == 2
    assert 2 not in doubted(archive, folder="boat")


def test_a_date_is_judged_by_the_model_that_did_not_learn_it(archive):
    give_curve(archive, 2, 1900, 1900)
    assert 2 not in doubted(archive)
    give_curve(archive, 2, 1905, 1954, "held_out_curve")
    [doubt] = [each for each in dates_to_doubt(archive) if each.photograph_id == 2]
    assert doubt.chance == pytest.approx(1 / 50, abs=1e-4)  # of these years, only 1905 is near

    evidence = evidence_for_photograph(archive, 2)
    assert chance_of(archive.photograph(2), evidence.curve) == pytest.approx(doubt.chance)
    assert evidence.proposal.year in (1929, 1930)


def test_a_confirmation_holds_until_it_is_undone_or_the_catalogue_changes(archive):
    give_curve(archive, 2, 1980, 1990)
    confirmed = decide(archive.store, "confirmed", [2], by="Ana")
    assert 2 not in doubted(archive)
    assert archive.photograph(2).date_source == "catalogue"
    undo(archive.store, confirmed.batch)
    assert 2 in doubted(archive)
    decide(archive.store, "confirmed", [2], by="Ana")
    catalogue_says(archive, 2, 1901)
    assert 2 in doubted(archive)


def test_of_two_copies_that_disagree_the_less_likely_is_doubted_first(archive_of):
    archive = archive_of(
        Scan("a.jpg", years=(1950, 1950)),
        Scan("b.jpg", years=(1965, 1965), copy_of="a.jpg"),
        Scan("c.jpg", years=(1930, 1930)),
        Scan("d.jpg", years=(1925, 1935), copy_of="c.jpg"),
        Scan("e.jpg", years=(1870, 1870)),
    )
    for photograph_id in range(1, 6):
        give_curve(archive, photograph_id, 1920, 1965)
    assert [(each.photograph_id, each.copy_id) for each in dates_to_doubt(archive)] == [
        (2, 1),
        (5, None),
    ]
    decide(archive.store, "confirmed", [2], by="Ana")
    assert doubted(archive) == [1, 5]
    decide(archive.store, "typed", [1, 5], by="Ana", date_text="1965")
    assert doubted(archive) == []
