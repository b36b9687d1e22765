"""Which of the map's colours each photograph takes, and what the colours mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tdir_core.archive.exploring.map_view import MapView
from tdir_core.arrays import Floats, Ints

Colour = Literal["year", "object", "collection"]

SHADES = 10  # as many as can be told apart; the page's styles give their colours
GREY = -1


@dataclass(frozen=True)
class Shading:
    shades: Ints  # [n], below SHADES
    ramp: tuple[int, int] | None = None  # the years at its two ends, if the shades are one
    names: Sequence[str] = ()  # else what each shade stands for
    rest: str = ""  # what GREY stands for, if anything is


def shade(view: MapView, colour: Colour) -> Shading:
    if colour == "object":
        return _by_kind(*view.telling_objects, rest="other objects, or none found")
    if colour == "collection":
        return _by_kind(view.collection, view.collections, rest="other collections, or none")
    return _by_year(view.years)


def _by_year(years: Floats) -> Shading:
    dated = ~np.isnan(years)
    shades = np.full(len(years), GREY)
    rest = "" if dated.all() else "not dated yet"
    if not dated.any():
        return Shading(shades, rest=rest)
    # A few strays must not squeeze everything else into one colour.
    early, late = np.quantile(years[dated], [0.01, 0.99], method="nearest")
    first, last = int(early // 10 * 10), int(late // 10 * 10 + 10)
    shades[dated] = np.clip((years[dated] - first) * SHADES // (last - first), 0, SHADES - 1)
    return Shading(shades, ramp=(first, last), rest=rest)


def _by_kind(kinds: Ints, names: Sequence[str], rest: str) -> Shading:
    """The commonest named kinds get a colour each."""
    counts = np.bincount(kinds, minlength=len(names))
    ranked = np.argsort(-counts, kind="stable")
    commonest = [kind for kind in ranked.tolist() if names[kind] and counts[kind]][:SHADES]
    shade_of = np.full(len(names), GREY)
    shade_of[commonest] = np.arange(len(commonest))
    shades = shade_of[kinds]
    named = [names[kind] for kind in commonest]
    return Shading(shades, names=named, rest=rest if (shades == GREY).any() else "")
