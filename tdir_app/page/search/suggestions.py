"""One search of each kind that is sure to find something, drawn from the archive itself."""

from collections import Counter
from dataclasses import dataclass

from tdir_app.web.parameters import write_parameters
from tdir_core import Archive, Example, Match, Query
from tdir_core.archive.search.query import read_years

_TELLING = ("car", "dress", "bus", "hat", "bicycle", "boat")  # objects that wear their period
_LOOKED_AT, _BEST = 60, 20
_NEAR_YEARS = 15


@dataclass(frozen=True)
class Suggestion:
    parts: tuple[str | int, ...]  # words, and ids of photographs to show between them
    query: Query

    @property
    def parameters(self) -> str:
        return write_parameters(self.query)


def suggest(archive: Archive) -> list[Suggestion]:
    """Uses only what is stored, so that the page opens without loading a network."""
    telling = [name for name in _TELLING if name in archive.categories] or archive.categories[:1]
    found = [(name, _sure_matches(archive, name)) for name in telling]
    found = [(name, matches) for name, matches in found if matches]
    if not found:
        return []
    name, matches = found[0]
    decade = _commonest_decade(matches)
    suggestions = [Suggestion((f"{name}, {decade[0]}s",), Query(name, years=decade))]

    name, matches = found[1 % len(found)]
    if later := _from_another_time(matches):
        decade = _commonest_decade(later)
        parts = (matches[0].photograph.id, f"this {name}, in the {decade[0]}s")
        suggestions.append(Suggestion(parts, Query(like=_like(matches[0]), years=decade)))

    name, matches = found[0]
    reference = (_from_another_time(matches) or matches)[-1].photograph.id
    return [
        *suggestions,
        Suggestion(
            (matches[0].photograph.id, f"this {name}, from the time of that", reference),
            Query(like=_like(matches[0]), period_of=Example(reference)),
        ),
    ]


def _sure_matches(archive: Archive, category: str) -> list[Match]:
    """First, among the best, the one that a thumbnail shows most plainly."""
    matches = archive.search(category, k=_LOOKED_AT).matches
    sure = [match for match in matches if not match.weak and match.photograph.year]
    return [*sorted(sure[:_BEST], key=_area, reverse=True), *sure[_BEST:]]


def _area(match: Match) -> float:
    return match.box.area if match.box else 0


def _from_another_time(matches: list[Match]) -> list[Match]:
    first = matches[0].photograph.year or 0
    return [match for match in matches if abs((match.photograph.year or 0) - first) > _NEAR_YEARS]


def _commonest_decade(matches: list[Match]) -> tuple[int, int]:
    decades = Counter((match.photograph.year or 0) // 10 * 10 for match in matches)
    return read_years(f"{max(decades.most_common(1)[0][0], 1830)}s")


def _like(match: Match) -> tuple[Example]:
    return (Example(match.photograph.id, match.box),)
