"""Showing the copies of one picture, and the scans of one record, as a single result."""

from dataclasses import replace

import numpy as np

from tdir_core.archive.review.likeness import are_copies
from tdir_core.archive.search.query import Match
from tdir_core.archive.store import Store

# Stricter than for the whole archive, as a picture has fewer look-alikes among results to be
# measured against. Just beyond it lie different streets in one photographer's mounts.
_FARTHEST_COPY = 0.035


def fold_copies(store: Store, matches: list[Match]) -> list[Match]:
    """Keep the best of each set of copies, and list the others on it."""
    wholes = store.entries([match.photograph.id for match in matches], objects=False)
    row_of = {int(photograph): row for row, photograph in enumerate(wholes.photograph_ids)}
    matches = [match for match in matches if match.photograph.id in row_of]
    if not matches:
        return []
    features = wholes.features[[row_of[match.photograph.id] for match in matches]]
    items = np.array([match.photograph.item or "" for match in matches])
    alike = are_copies(features @ features.T, _FARTHEST_COPY)
    same = (alike & alike.T) | ((items[:, None] == items) & (items != ""))
    unclaimed = np.ones(len(matches), bool)
    folded = []
    for place, match in enumerate(matches):
        if unclaimed[place]:
            unclaimed[place] = False
            copies = np.flatnonzero(same[place] & unclaimed)
            unclaimed[copies] = False
            folded.append(replace(match, copies=tuple(matches[c].photograph.id for c in copies)))
    return folded
