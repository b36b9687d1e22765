"""Ranking exactly: every photograph of a small archive, and a shortlist of a large one's."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from tdir_core.archive.search.additive import additive_scores
from tdir_core.archive.search.curves import read_curves
from tdir_core.archive.search.facts import Facts
from tdir_core.archive.search.holdings import Holdings
from tdir_core.archive.search.intent import Intent
from tdir_core.archive.search.query import Query
from tdir_core.archive.search.scoring import Ranked, Scoring, best_of_each
from tdir_core.archive.search.shortlist import shortlist
from tdir_core.archive.search.vectors import Vectors
from tdir_core.arrays import Ints, Mask
from tdir_core.model.head import Head

_SPARE = 24  # photographs beyond those asked for, in the first round
_LARGEST_ROUND = 4096


def rank(
    holdings: Holdings,
    query: Query,
    intent: Intent,
    allowed: Mask,
    catalogue_hits: Mapping[int, float],
    count: int,
) -> Ranked:
    """`allowed` has a place for each photograph of `holdings.facts`."""
    head, facts = holdings.head, holdings.facts
    by_entries = intent.subjects or intent.unwanted
    vectors = holdings.vectors if holdings.is_small and by_entries else None
    if query.additive:
        if vectors is None:
            # No index can follow the paper's sum, so it reorders the best by appearance.
            by_looks = Scoring(head, replace(query, dates="looks"), intent, {}, None)
            rows, _ = shortlist(holdings, by_looks, allowed, count)
            vectors = Vectors.of(holdings.store.entries(facts.ids[rows]), head)
        return _rank_by_sum(head, intent, facts, allowed, vectors, count)
    usual = (vectors or holdings.sample) if intent.unwanted else None
    scoring = Scoring(head, query, intent, catalogue_hits, usual)
    if holdings.is_small and (vectors or not by_entries):
        curves = holdings.curves if intent.period else None
        return scoring.rank(facts, allowed, curves, vectors, count)
    return _rank_shortlist(holdings, scoring, allowed, count)


def _rank_rows(holdings: Holdings, scoring: Scoring, rows: Ints, count: int) -> Ranked:
    """Rank these rows of `holdings.facts` by what the database says of them now."""
    store, facts = holdings.store, holdings.facts.take(np.sort(rows))
    curves = read_curves(store, facts.ids) if scoring.intent.period else None
    vectors = Vectors.of(store.entries(facts.ids), holdings.head) if scoring.needs_entries else None
    return scoring.rank(facts, np.ones(len(rows), bool), curves, vectors, count)


def _rank_shortlist(holdings: Holdings, scoring: Scoring, allowed: Mask, count: int) -> Ranked:
    """Go down the list in growing rounds, until the rest promises less than has been found.

    A promise may be too high: the entry is gone, the head is new, or an unwanted thing shows.
    """
    rows, promised = shortlist(holdings, scoring, allowed, count)
    done = min(count + _SPARE, _LARGEST_ROUND)
    ranked = _rank_rows(holdings, scoring, rows[:done], count)
    while done < len(rows) and (len(ranked.scores) < count or promised[done] > ranked.scores[-1]):
        more = rows[done : done + min(done, _LARGEST_ROUND)]
        ranked = ranked.merged(_rank_rows(holdings, scoring, more, count), count)
        done += len(more)
    return ranked


def _rank_by_sum(
    head: Head, intent: Intent, facts: Facts, allowed: Mask, vectors: Vectors, count: int
) -> Ranked:
    present, rows = facts.find(vectors.photograph_ids)
    scores = np.where(allowed[rows], additive_scores(head, intent, vectors)[present], -np.inf)
    best = best_of_each(scores, rows, len(allowed), count)
    entry_ids = vectors.ids[present][best]
    return Ranked(facts.ids[rows[best]], entry_ids, scores[best], np.zeros(len(best), bool))
