"""Why the model proposes a date: its curve, dated look-alikes, and what each object suggests."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING

import numpy as np
from PIL.Image import Image

from tdir_core.archive.curves import unpack_curves
from tdir_core.archive.dating import known_bounds
from tdir_core.archive.likeness import copies_among, copies_of
from tdir_core.archive.photographs import FoundObject, Photograph
from tdir_core.archive.review.decisions import Proposal, read_proposals
from tdir_core.archive.search.query import Example
from tdir_core.archive.search.ranking import nearest_wholes
from tdir_core.arrays import Floats
from tdir_core.errors import TdirError
from tdir_core.model.head import Head
from tdir_core.model.periods import Calendar
from tdir_core.model.ranges import Bounds, Estimate, summarise
from tdir_core.vision.detector import Box, Detection

if TYPE_CHECKING:
    from tdir_core.archive.archive import Archive

_LOOK_ALIKES = 6
_OBJECTS = 6


@dataclass(frozen=True)
class LookAlike:
    photograph: Photograph
    is_copy: bool


@dataclass(frozen=True)
class ObjectDate:
    """What one object suggests, cut out of its picture. It has no say in the proposal."""

    category: str
    box: Box
    estimate: Estimate


@dataclass(frozen=True, eq=False)
class Evidence:
    proposal: Proposal
    curve: Floats  # [Y], from the pixels alone
    calendar: Calendar
    look_alikes: list[LookAlike]  # dated by people: copies, then the nearest
    objects: Sequence[ObjectDate] = ()
    bounds: Bounds = (None, None)  # what is known besides, and narrowed the proposal


def evidence_for_photograph(archive: Archive, photograph_id: int) -> Evidence:
    """For a dated photograph, it all comes from a model that never saw that date."""
    store, head = archive.store, archive.head
    with store.snapshot() as db:
        photograph = archive.photograph(photograph_id)
        proposal = read_proposals(store, [photograph_id]).get(photograph_id)
        if proposal is None:
            raise TdirError(f"{photograph.file} has no estimate yet. Wait for indexing to end.")
        curve, held_out = db.execute(
            "SELECT curve, held_out_curve FROM estimates WHERE photograph_id = ?", (photograph_id,)
        ).fetchone()
        entries = store.entries([photograph_id])
        objects = archive.objects(photograph_id)[:_OBJECTS]
    if held_out and not photograph.estimated:
        # A large object is nearly its photograph, whose date the archive's own dater remembers.
        curve, head = held_out, head.uncorrected()
    crops = entries.features[np.searchsorted(entries.ids, [found.id for found in objects])]
    own_scans = [photograph_id, *(scan.id for scan in archive.other_scans(photograph))]
    whole = entries.features[entries.categories.index(None)]
    copies = copies_of(store, [photograph_id]).get(photograph_id, [])
    return Evidence(
        proposal,
        unpack_curves([curve], head.calendar)[0],
        head.calendar,
        _look_alikes(archive, whole, own_scans, copies),
        _date_objects(head, objects, crops),
        known_bounds(store, [photograph_id]).get(photograph_id, (None, None)),
    )


def evidence_for_picture(archive: Archive, image: Image) -> Evidence:
    """For a picture from outside the archive. Its objects take longer: see `date_objects_in`."""
    example = Example(image)
    head, features = archive.head, archive.see(example).context
    curves = archive.year_curve(example)[None]
    year, low, high = astuple(summarise(curves, head.years)[0])
    nearest = [each.photograph for each in _look_alikes(archive, features, [], [])]
    copies = copies_among(archive.store, image, [each.id for each in nearest])
    return Evidence(
        Proposal(year, low, high, head.name),
        curves[0],
        head.calendar,
        [LookAlike(each, each.id in copies) for each in nearest],
    )


def date_objects_in(archive: Archive, image: Image) -> list[ObjectDate]:
    found = sorted(archive.detect(image), key=lambda each: -each.confidence)[:_OBJECTS]
    if not found:
        return []
    crops = archive.encoder.encode_crops([each.box.crop(image) for each in found])
    return _date_objects(archive.head, found, crops)


def _date_objects(
    head: Head, objects: Sequence[FoundObject | Detection], crops: Floats
) -> list[ObjectDate]:
    estimates = summarise(head.year_curves(crops), head.years) if objects else []
    return [
        ObjectDate(found.category, found.box, estimate)
        for found, estimate in zip(objects, estimates, strict=True)
    ]


def _look_alikes(
    archive: Archive, features: Floats, apart_from: list[int], copies: list[int]
) -> list[LookAlike]:
    """An estimate is no evidence for another, so only known dates count."""
    facts = archive.facts
    witnesses = facts.ids[facts.known & archive.visible(facts) & ~facts.among(apart_from)]
    nominees = nearest_wholes(archive.holdings, features, witnesses, 4 * _LOOK_ALIKES)
    wholes = archive.store.entries([*nominees, *np.intersect1d(copies, witnesses)], objects=False)
    cosines = wholes.features @ features + np.isin(wholes.photograph_ids, copies)
    nearest = wholes.photograph_ids[np.argsort(-cosines)[:_LOOK_ALIKES]]
    return [LookAlike(each, each.id in copies) for each in archive.photographs(nearest)]
