"""The front door: everything that is done to an archive starts here."""

import copy
import threading
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from PIL.Image import Image

from tdir_core.archive import parts, previews
from tdir_core.archive.dating import closer_curve
from tdir_core.archive.demo import open_store
from tdir_core.archive.indexing import IndexOptions, IndexReport, index
from tdir_core.archive.layout import MapCache
from tdir_core.archive.learning import Learner
from tdir_core.archive.likeness import fold_copies
from tdir_core.archive.photographs import (
    FoundObject,
    Photograph,
    public_part,
    read_matched_objects,
    read_objects,
    read_photographs,
    without_rejected,
)
from tdir_core.archive.recovery import finish_on_opening
from tdir_core.archive.search import counting, words
from tdir_core.archive.search.cache import SearchCache
from tdir_core.archive.search.places import confirm_place
from tdir_core.archive.search.query import Example, Match, Query, QueryError, Results, read_years
from tdir_core.archive.search.ranking import Ranked, rank
from tdir_core.archive.search.resolving import (
    ExampleFeatures,
    Examples,
    ResolvedQuery,
    resolve_query,
)
from tdir_core.archive.store import Store
from tdir_core.archive.tables import PhotographTable
from tdir_core.archive.visibility import VisitorsStore, audience_of
from tdir_core.arrays import Floats, Mask
from tdir_core.errors import NotFound
from tdir_core.model.head import Head
from tdir_core.model.ranges import Estimate, summarise
from tdir_core.progress import Progress, silent
from tdir_core.sources.pictures import load_picture
from tdir_core.vision.detector import Detection, load_detector
from tdir_core.vision.encoder import load_encoder

Picture = Example | Path | str | Image | int

_SPARE_FOR_FOLDING = 3  # times as many are ranked as are shown


@dataclass(frozen=True)
class Counts:
    photographs: int  # those that a search can return
    undated: int


class Archive:
    """An archive to search and to work on. It follows others' changes, and threads may share it.

    >>> with Archive.open("my-archive") as archive:
    ...     for match in archive.search("tram", year="1930s").matches:
    ...         print(match.photograph.file, match.photograph.year_from)
    ...     print(archive.date("undated.tif"))
    ...     archive.review.decide("typed", [12], by="Ada", date_text="c. 1935")
    """

    def __init__(self, store: Store, device: str = "auto") -> None:
        self.store = self._own_store = store
        self._visitors_store = VisitorsStore(store)
        self.device = device
        self.encoder = load_encoder(store.encoder, device)
        self.public_fields: frozenset[str] | None = None  # None for those who may see everything
        self._examples = Examples(store, self.encoder)
        self._encode_words = lru_cache(1024)(lambda text: self.encoder.encode_texts([text])[0])
        # Reads every record, so it is kept while the archive stays at one revision.
        self._having_fields = lru_cache(8)(
            lambda _, wanted: words.having_fields(store, dict(wanted))
        )
        self._latest: list[SearchCache] = []  # a list, so that a visitors' view shares it
        self._renewing = threading.Lock()
        self._learner = Learner(store)
        self._map_cache = MapCache(store)

    @classmethod
    def open(cls, folder: Path | str | None = None, *, device: str = "auto") -> Self:
        """The archive in this folder; with none, the demo. No model is loaded until needed.

        An act that was cut short is finished first.
        """
        store = open_store(folder)
        finish_on_opening(store)
        return cls(store, device)

    @staticmethod
    def exists(folder: Path | str) -> bool:
        return Store.exists(folder)

    def for_visitors(self, fields: Collection[str] = ()) -> Self:
        """The same archive, read-only, with nothing restricted and only these columns.

        It has no backs either, unless `fields` holds `tdir_text`.
        """
        self.store.revision()  # a store that can only read notices others' changes when asked this
        view = copy.copy(self)
        view.store, view.public_fields = self._visitors_store, frozenset(fields)
        return view

    @property
    def audience(self) -> int:
        return audience_of(self.public_fields)

    @property
    def sources(self) -> parts.Sources:
        return parts.Sources(self)

    @property
    def review(self) -> parts.Review:
        return parts.Review(self)

    @property
    def cataloguing(self) -> parts.Cataloguing:
        return parts.Cataloguing(self)

    @property
    def writing(self) -> parts.Writing:
        return parts.Writing(self)

    @property
    def lists(self) -> parts.Lists:
        return parts.Lists(self)

    @property
    def copies(self) -> parts.Copies:
        return parts.Copies(self)

    @property
    def restrictions(self) -> parts.Restrictions:
        return parts.Restrictions(self)

    @property
    def learning(self) -> parts.Learning:
        return parts.Learning(self)

    @property
    def timeline(self) -> parts.Timeline:
        return parts.Timeline(self)

    @property
    def map(self) -> parts.Map:
        return parts.Map(self)

    def index(
        self,
        photos: Path | str | None = None,
        options: IndexOptions | None = None,
        progress: Progress = silent,
    ) -> IndexReport:
        """Add a folder or a catalogue. `tdir_core.archive.indexing.index` makes a new archive."""
        self._check_editor()
        return index(self.store, photos, options, progress)

    def search(
        self,
        what: Query | str = "",
        *,
        like: Picture | list[Picture] | None = None,
        year: int | str | None = None,
        period_of: Picture | None = None,
        k: int = 10,
        tidy: bool = False,
        counted: bool = False,
        **more: Any,
    ) -> Results:
        """The `k` best photographs for a `Query`, or for one made from these arguments.

        `more` takes the other fields of `Query`. With `tidy`, copies are folded together and the
        examples themselves are left out. With `counted`, all that fit are counted too.
        """
        query = what if isinstance(what, Query) else _query(what, like, year, period_of, more)
        if k < 1:
            raise QueryError(f"Ask for one result or more, not {k}.")
        holdings = self.holdings
        holdings.open_index_meanwhile()
        facts, hits = holdings.facts, words.find_words(self.store, query.words, self.public_fields)
        intent, searched = self._resolve(facts, query, hits)
        allowed = searched & ~facts.among(query.struck)
        if tidy:
            examples = [each.picture for each in (*query.like, query.period_of) if each]
            allowed &= ~facts.among(each for each in examples if isinstance(each, int))
        wanted = k * _SPARE_FOR_FOLDING if tidy else k + 1
        count = None
        if counted or query.order != "fit":
            ranked, complete = counting.rank_all(holdings, query, intent, allowed, hits, wanted)
            fits = counting.fitting(holdings, query, intent, ranked)
            if counted:
                count = counting.count(facts, query, intent, searched, fits, complete=complete)
            if tidy or query.order != "fit":
                ranked = counting.in_order(facts, ranked, fits, query.order)
            ranked = counting.take(ranked, slice(wanted))
        else:
            ranked = rank(holdings, query, intent, allowed, hits, wanted)
        matches = self._matches(ranked, intent.confirmed)
        if tidy:
            matches = fold_copies(self.store, matches)
        more_to_come = len(matches) > k or len(ranked.scores) == wanted
        shown = words.with_lines(self, matches[:k], query.words if hits else "")
        return Results(shown, intent.reading, more_to_come, intent.category, count)

    def intent(self, query: Query) -> ResolvedQuery:
        """The query in the head's terms."""
        return resolve_query(query, self.head, self._encode_words, self.see, self.photograph)

    def similar(self, example: Picture, k: int = 10) -> list[Match]:
        """What looks most like this, from any time."""
        return self.search(like=example, k=k, tidy=True).matches

    def date(self, picture: Picture) -> Estimate:
        """The likeliest year and the 80% range, from the pixels alone."""
        return summarise(self.year_curve(picture)[None], self.head.years)[0]

    def year_curve(self, picture: Picture) -> Floats:
        """The probability of each of `head.years`."""
        head, shown = self.head, _example(picture).picture
        if isinstance(shown, int):
            self.photograph(shown)
        elif not isinstance(shown, Image):
            picture = shown = load_picture(shown).image
        curve = closer_curve(self.store, head, shown, self.device)
        return head.year_curves(self.see(picture).context[None])[0] if curve is None else curve

    def see(self, picture: Picture) -> ExampleFeatures:
        example = _example(picture)
        if isinstance(example.picture, int):
            self.photograph(example.picture)
        return self._examples.see(example)

    def detect(self, image: Image) -> list[Detection]:
        return load_detector(self.categories, self.device).detect([image])[0]

    def photograph(self, photograph_id: int) -> Photograph:
        """To a visitor, a restricted photograph is just as absent as one that never was."""
        found = self.photographs([photograph_id]) if 0 < photograph_id < 2**63 else []
        if not found:
            raise NotFound(f"This archive has no photograph {photograph_id}.")
        return found[0]

    def photographs(self, ids: Iterable[int] | None = None) -> list[Photograph]:
        """These photographs in the order given, or all by file name."""
        found = read_photographs(self.store, ids, self.audience)
        if self.public_fields is None:
            return found
        return [public_part(each, self.public_fields) for each in found]

    def other_scans(self, photograph: Photograph) -> list[Photograph]:
        """Those that share its catalogue record, such as its back."""
        rows = self.store.db.execute(
            "SELECT photograph_id FROM records WHERE item = ? AND photograph_id != ?",
            (photograph.item, photograph.id),
        )
        return self.photographs(row[0] for row in rows.fetchall())

    def objects(self, photograph_id: int) -> list[FoundObject]:
        return read_objects(self.store, self.photograph(photograph_id).id)

    def thumbnail(self, photograph_id: int) -> Path | None:
        return previews.thumbnail(self.store, self.photograph(photograph_id).id)

    def preview(self, photograph_id: int) -> Path | None:
        return previews.preview(self.store, self.photograph(photograph_id).id)

    @property
    def holdings(self) -> SearchCache:
        with self._renewing:
            if not self._latest or not self._latest[0].is_current():
                self._latest[:] = [SearchCache(self._own_store, *self._latest)]
            return self._latest[0]

    @property
    def head(self) -> Head:
        return self.holdings.head

    @property
    def categories(self) -> tuple[str, ...]:
        return tuple(self.head.categories)

    @property
    def facts(self) -> PhotographTable:
        """A row for each photograph that this archive's user may see."""
        return self.holdings.facts.seen_by(self.audience)

    @property
    def folder(self) -> Path:
        return self.store.folder

    @property
    def read_only(self) -> bool:
        return self.store.read_only

    @property
    def warning(self) -> str:
        """What an editor should know of its disk or of damage; empty if all is well."""
        return self.store.warning

    def note_damage(self) -> None:
        """Refuse every change from now on."""
        self.store.note_damage()

    @property
    def is_demo(self) -> bool:
        return bool(self.store.get("demo"))

    @property
    def is_empty(self) -> bool:
        return not self.store.count()

    @property
    def has_objects(self) -> bool:
        return bool(
            self.store.db.execute("SELECT 1 FROM entries WHERE category NOT NULL").fetchone()
        )

    def counts(self) -> Counts:
        facts = self.facts
        shown = self.visible(facts)
        return Counts(int(shown.sum()), int((shown & ~facts.known).sum()))

    def visible(self, facts: PhotographTable) -> Mask:
        """Which may appear in results: those that its user may see, and no backs."""
        return (facts.audience <= self.audience) & ~facts.is_back

    def collections(self) -> list[str]:
        facts = self.facts
        places = np.unique(facts.collection[self.visible(facts)])
        return [name for place in places if (name := facts.collections[place])]

    def columns(self) -> list[str]:
        """The catalogue's columns that can be seen and filtered by."""
        columns = words.columns_of(self.store)
        return [
            name for name in columns if self.public_fields is None or name in self.public_fields
        ]

    def check_columns(self, names: Collection[str]) -> None:
        columns = self.columns() if names else []
        if unknown := [name for name in names if name not in columns]:
            raise QueryError(
                f"The catalogue has no column “{unknown[0]}”. "
                f"It has: {', '.join(columns) or 'none'}."
            )

    def close(self) -> None:
        for store in (self._visitors_store, self._own_store):
            store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _check_editor(self) -> None:
        if self.public_fields is not None:
            raise NotFound("That is for editors.")

    def _resolve(
        self, facts: PhotographTable, query: Query, hits: Collection[int]
    ) -> tuple[ResolvedQuery, Mask]:
        """The query's intent, with a reading of what is really done, and whom it searches."""
        allowed = self._allowed(facts, query)
        unmatched = bool(query.words) and not (allowed & facts.among(hits)).any()
        intent = self.intent(replace(query, words="") if unmatched else query)
        if query.same_place:
            intent = confirm_place(self.holdings, query, intent, allowed)
        if query.strict and intent.period:
            allowed &= counting.within(facts, intent.period)
        return replace(intent, reading=counting.reading(query, intent, unmatched)), allowed

    def _allowed(self, facts: PhotographTable, query: Query) -> Mask:
        allowed = self.visible(facts)
        if query.dates in ("catalogue", "estimated"):
            allowed &= facts.known == (query.dates == "catalogue")
        if query.has_period and query.dates != "looks":
            allowed &= ~facts.rejected
        if query.collections:
            allowed &= facts.in_collections(query.collections)
        if query.fields:
            self.check_columns(query.fields)
            wanted = tuple(query.fields.items())
            allowed &= facts.among(self._having_fields(self.store.revision(), wanted))
        return allowed

    def _matches(self, ranked: Ranked, confirmed: Collection[int]) -> list[Match]:
        found = {each.id: each for each in self.photographs(ranked.photograph_ids)}
        objects = read_matched_objects(
            self.store, () if ranked.entry_ids is None else ranked.entry_ids
        )
        matches = []
        for photograph, score, weak in zip(
            ranked.photograph_ids.tolist(),
            ranked.scores.tolist(),
            ranked.weak.tolist(),
            strict=True,
        ):
            if photograph in found:
                match = Match(
                    without_rejected(found[photograph]),
                    score,
                    weak=weak,
                    confirmed=photograph in confirmed,
                )
                if matched := objects.get(photograph):
                    match = replace(match, category=matched.category, box=matched.box)
                matches.append(match)
        return matches


def _example(picture: Picture) -> Example:
    return picture if isinstance(picture, Example) else Example(picture)


def _query(
    what: str,
    like: Picture | list[Picture] | None,
    year: int | str | None,
    period_of: Picture | None,
    more: dict[str, Any],
) -> Query:
    if year is not None:
        more["years"] = read_years(str(year))
    pictures = like if isinstance(like, list) else [] if like is None else [like]
    reference = None if period_of is None else _example(period_of)
    return Query(what, tuple(map(_example, pictures)), period_of=reference, **more)
