"""A search ranks by what plus when. Both are log-probabilities, so their sum is a product."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tdir_core.archive.search.additive import additive_scores
from tdir_core.archive.search.holdings import Holdings
from tdir_core.archive.search.intent import Intent
from tdir_core.archive.search.periods import period_scores
from tdir_core.archive.search.query import Query
from tdir_core.archive.search.vectors import Vectors
from tdir_core.arrays import Floats, Ints, Mask
from tdir_core.model.composition import Subject, what_scores

_DETECTOR_DISAGREES = 1.5  # nats that an entry loses if the detector did not call it the category
_CATALOGUE_HIT = 4.0  # nats for the catalogue's words, and up to half as much again by relevance
_UNWANTED = 4.0  # nats for each standard deviation by which an unwanted thing stands out
_WEAK_WHAT = -5.0
_WEAK_WHEN = -5.0


@dataclass(frozen=True)
class Ranked:
    """The best photographs first, each with the entry that matched."""

    photograph_ids: Ints
    entry_ids: Ints | None  # None where no subject was asked for
    scores: Floats
    weak: Mask


def rank(
    holdings: Holdings,
    query: Query,
    intent: Intent,
    allowed: Mask,
    catalogue_hits: Mapping[int, float],
    count: int,
) -> Ranked:
    """`allowed` has a place for each photograph of `holdings.facts`."""
    facts = holdings.facts
    if query.additive:
        return _rank_by_sum(holdings, intent, allowed, count)
    when = np.zeros(len(facts.ids), np.float32)
    if intent.period:
        when = period_scores(holdings, intent.period, by_looks=query.dates == "looks")
    both = intent.subjects and intent.period
    what_weight, when_weight = (2 - 2 * query.balance, 2 * query.balance) if both else (1, 1)

    named = np.zeros(len(facts.ids), np.float32)
    present, rows = facts.find(list(catalogue_hits))
    named[rows] = _CATALOGUE_HIT * (1 + np.array(list(catalogue_hits.values()))[present] / 2)
    if query.words and not intent.subjects:  # then the catalogue's words are all of the "what"
        allowed = allowed & (named > 0)
    prior = np.where(allowed, when_weight * when + named, -np.inf)

    if not (intent.subjects or intent.unwanted):
        rows = _best(prior, count)
        return Ranked(facts.ids[rows], None, prior[rows], when[rows] < _WEAK_WHEN)

    vectors = holdings.vectors
    present, rows = facts.find(vectors.photograph_ids)
    entries = np.flatnonzero(present)
    what = _what(holdings, intent, vectors)[entries]
    for subject in intent.unwanted:
        prior -= _unwanted(subject, vectors, entries, rows, len(prior))
    scores = what_weight * what + prior[rows]
    best = _best_of_each(scores, rows, len(prior), count)
    rows = rows[best]
    weak = ((what[best] < _WEAK_WHAT) & (named[rows] == 0)) | (when[rows] < _WEAK_WHEN)
    entry_ids = vectors.ids[entries[best]] if intent.subjects else None
    return Ranked(facts.ids[rows], entry_ids, scores[best], weak)


def _rank_by_sum(holdings: Holdings, intent: Intent, allowed: Mask, count: int) -> Ranked:
    facts, vectors = holdings.facts, holdings.vectors
    present, rows = facts.find(vectors.photograph_ids)
    scores = np.where(
        allowed[rows], additive_scores(holdings.head, intent, vectors)[present], -np.inf
    )
    best = _best_of_each(scores, rows, len(allowed), count)
    entry_ids = vectors.ids[present][best]
    return Ranked(facts.ids[rows[best]], entry_ids, scores[best], np.zeros(len(best), bool))


def _what(holdings: Holdings, intent: Intent, vectors: Vectors) -> Floats:
    what = np.zeros(len(vectors.ids), np.float32)
    for subject in intent.subjects:
        what += what_scores(subject, vectors.features, vectors.category_scores)
    what /= max(len(intent.subjects), 1)
    if intent.category:
        asked = holdings.head.categories.index(intent.category)
        what -= _DETECTOR_DISAGREES * (vectors.labels != asked)
    return what


def _unwanted(subject: Subject, vectors: Vectors, entries: Ints, rows: Ints, size: int) -> Floats:
    """[photographs]: a penalty by each one's most telling entry, whichever entry matched."""
    shown = np.full(size, -np.inf, np.float32)
    scores = what_scores(subject, vectors.features, vectors.category_scores)
    np.maximum.at(shown, rows, scores[entries])
    seen = shown[np.isfinite(shown)]
    if len(seen) < 2:
        return np.zeros(size, np.float32)
    return _UNWANTED * np.maximum(0, (shown - seen.mean()) / (seen.std() + 1e-6))


def _best(scores: Floats, count: int) -> Ints:
    """The places of the highest finite scores. Ties keep their order, so that pages agree."""
    least = np.partition(scores, -count)[-count] if count < len(scores) else -np.inf
    places = np.flatnonzero((scores >= least) & np.isfinite(scores))
    return places[np.argsort(-scores[places], kind="stable")[:count]]


def _best_of_each(scores: Floats, rows: Ints, size: int, count: int) -> Ints:
    """The places of the best entries, one for each of the `count` best photographs."""
    highest = np.full(size, -np.inf, scores.dtype)
    np.maximum.at(highest, rows, scores)
    winners = np.flatnonzero(scores == highest[rows])
    winners = winners[np.unique(rows[winners], return_index=True)[1]]
    return winners[_best(scores[winners], count)]
