"""The parts of an `Archive`, each for one kind of work, such as `archive.review`.

They hold no logic. Each method is a function of the module that does the job, and has its
arguments and its docstring. What `_for_editors` binds is refused by a visitor's archive.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from tdir_core.archive import (
    asking,
    dating,
    diagnostics,
    held_back,
    layout,
    learning,
    likeness,
    lists,
    over_time,
    photographs,
    previews,
    publishing,
    recovery,
    restriction,
    samples,
    screening,
    series,
    training,
    vector_index,
)
from tdir_core.archive.indexing import catalogue, closer_pass, journal, removal, sources
from tdir_core.archive.review import decisions, describing, evidence, queues
from tdir_core.archive.store import Store
from tdir_core.archive.text import lines as text_lines
from tdir_core.archive.text import pairing
from tdir_core.arrays import Ints, Mask
from tdir_core.model import CategoryDatingScore

if TYPE_CHECKING:
    from tdir_core.archive.archive import Archive
    from tdir_core.archive.tables import PhotographTable

P = ParamSpec("P")
R = TypeVar("R")
Method = Callable[Concatenate[Any, P], R]


class Part:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive

    def _shown(self) -> tuple[PhotographTable, Mask]:
        facts = self._archive.facts
        return facts, self._archive.visible(facts)


def _for_editors(function: Callable[Concatenate[Store, P], R]) -> Method[P, R]:
    @wraps(function)
    def method(part: Part, /, *arguments: P.args, **options: P.kwargs) -> R:
        part._archive._check_editor()
        return function(part._archive.store, *arguments, **options)

    return method


def _for_anyone(function: Callable[Concatenate[Archive, P], R]) -> Method[P, R]:
    @wraps(function)
    def method(part: Part, /, *arguments: P.args, **options: P.kwargs) -> R:
        return function(part._archive, *arguments, **options)

    return method


class Sources(Part):
    """Where the photographs and their records came from."""

    roots = _for_editors(photographs.read_roots)
    folders = _for_editors(photographs.read_folders)
    original = _for_editors(previews.original)
    remembered_columns = _for_editors(catalogue.remembered_columns)
    added_folders = _for_editors(sources.added_folders)
    catalogues = _for_editors(sources.catalogues)
    around = _for_editors(sources.folder_around)
    rows = _for_editors(sources.rows_in)
    places = _for_editors(sources.places_of)
    count_removed = _for_editors(sources.count_removed)
    remove_folder = _for_editors(removal.remove_folder)
    remove_catalogue = _for_editors(removal.remove_catalogue)
    remove_photographs = _for_editors(removal.remove_photographs)
    remove_missing = _for_editors(removal.remove_missing)
    missing_with_work = _for_editors(removal.missing_with_work)
    hand_over = _for_editors(removal.hand_over)
    readmit = _for_editors(removal.readmit)
    runs = _for_editors(journal.past_runs)
    undo = _for_editors(removal.undo_last)
    finish_stopped_work = _for_editors(recovery.finish_stopped_work)
    mend_search_index = _for_editors(vector_index.update)
    header = _for_anyone(sources.catalogue_header)
    is_catalogue = _for_anyone(sources.is_a_catalogue)
    is_photo_folder = _for_anyone(sources.is_in_a_photo_folder)


class Review(Part):
    """What waits to be dated, the evidence, and what archivists decide."""

    queue = _for_anyone(queues.read_queue)
    evidence_for_picture = _for_anyone(evidence.evidence_for_picture)
    date_objects_in = _for_anyone(evidence.date_objects_in)
    evidence = _for_anyone(evidence.evidence_for_photograph)
    conflict = _for_editors(queues.read_conflict)
    proposals = _for_editors(decisions.read_proposals)
    decide = _for_editors(decisions.decide)
    undo = _for_editors(decisions.undo)
    history = _for_editors(decisions.history)
    latest = _for_editors(decisions.latest_acts)
    count_outdated = _for_editors(dating.count_outdated)
    spans = _for_editors(decisions.list_spans)
    set_span = _for_editors(dating.set_span)
    give_span = _for_editors(decisions.give_span)
    remove_span = _for_editors(decisions.remove_span)


class Cataloguing(Part):
    """Sorting photographs into series, and describing them. `review.undo` takes an edit back."""

    photographs_in = _for_anyone(series.photographs_in)
    in_order = _for_anyone(series.in_order)
    describe = _for_editors(describing.describe)
    suggest = _for_editors(describing.suggest_description)
    series = _for_anyone(series.find_series)


class Writing(Part):
    """What is written on photographs and on their backs, and which back is whose."""

    lines = _for_anyone(text_lines.read_lines)
    dates = _for_anyone(text_lines.read_written_dates)
    crop = _for_anyone(text_lines.crop_line)
    correct = _for_editors(text_lines.correct_line)
    add = _for_editors(text_lines.add_line)
    dismiss_date = _for_editors(text_lines.dismiss_date)
    offered_pairs = _for_editors(pairing.offered_pairs)
    neighbours = _for_editors(pairing.neighbours)
    find_scan = _for_editors(pairing.find_scan)
    pair = _for_editors(pairing.pair)
    unpair = _for_editors(pairing.unpair)
    forget_pairing = _for_editors(pairing.forget_pairing)


class Lists(Part):
    """Named lists of photographs, in an order and with captions."""

    all = _for_editors(lists.read_lists)
    members = _for_editors(lists.list_members)
    holding = _for_editors(lists.lists_holding)
    add = _for_editors(lists.add_to_list)
    remove = _for_editors(lists.remove_from_list)
    rename = _for_editors(lists.rename_list)
    entries = _for_editors(lists.list_entries)
    restore = _for_editors(lists.restore_list)
    move = _for_editors(lists.move_in_list)
    sort_by_date = _for_editors(lists.sort_list)
    caption = _for_editors(lists.caption_in_list)
    pair = _for_editors(lists.pair_in_list)


class Copies(Part):
    """Pictures that are here more than once: the same file, or prints of one negative."""

    all = _for_anyone(likeness.read_groups)
    of = _for_anyone(likeness.read_group)
    update = _for_editors(screening.seek_copies)
    update_meanwhile = _for_editors(screening.seek_copies_meanwhile)


class Restrictions(Part):
    """What is kept from visitors, and a copy of the archive without it."""

    all = _for_editors(restriction.restricted_photographs)
    set = _for_editors(screening.restrict)
    reason = _for_editors(restriction.restriction_of)
    publish = _for_anyone(publishing.publish)
    follow = _for_editors(screening.follow_restrictions)
    count_unscreened = _for_editors(screening.count_unscreened)
    count_questions = _for_editors(held_back.count_questions)
    wordings = _for_editors(held_back.read_wordings)
    worded = _for_editors(held_back.worded)
    answer_wording = _for_editors(held_back.answer_wording)
    comparisons = _for_editors(held_back.read_comparisons)
    answer_comparison = _for_editors(held_back.answer_comparison)
    unpaired_backs = _for_editors(held_back.unpaired_backs)
    removed_thumbnail = _for_editors(held_back.removed_thumbnail)
    back_choice = _for_editors(held_back.back_choice)
    show_backs = _for_editors(held_back.show_backs)


class Learning(Part):
    """The archive's own head, how well it does, and heads for other archives."""

    learn = _for_editors(learning.learn)
    undo = _for_editors(learning.undo_learning)
    learned = _for_editors(learning.read_learned)
    is_automatic = _for_editors(learning.learns_by_itself)
    set_automatic = _for_editors(learning.set_automatic)
    ask = _for_editors(asking.ask)
    skip = _for_editors(asking.skip_questions)
    count_skipped = _for_editors(asking.count_skipped)
    ask_again = _for_editors(asking.restore_questions)
    closer_offer = _for_editors(closer_pass.closer_offer)
    look_closer = _for_editors(closer_pass.look_closer)
    decline_closer_look = _for_editors(closer_pass.decline_closer_look)
    train = _for_editors(training.train)
    evaluate = _for_editors(training.evaluate)
    crops = _for_editors(samples.read_crops)

    @property
    def background(self) -> learning.Learner:
        """Learns and undoes without keeping the caller waiting."""
        self._archive._check_editor()
        return self._archive._learner

    def held_out(self) -> diagnostics.HeldOut | None:
        return diagnostics.held_out_dates(self._archive.store, self._archive.head, *self._shown())

    def category_scores(self) -> list[CategoryDatingScore]:
        return diagnostics.telling_objects(self._archive.store, *self._shown())


class Timeline(Part):
    """The archive along the years."""

    follow = _for_anyone(over_time.through_time)

    def histogram(self) -> list[over_time.Bar]:
        return over_time.histogram(*self._shown())

    def between(self, first: int, last: int) -> Ints:
        return over_time.photographs_from(*self._shown(), first, last)


class Map(Part):
    """The archive as a map."""

    update = _for_editors(layout.update_layout)
    redraw = _for_editors(layout.fit_layout)
    count = _for_editors(layout.count_placed)

    def view(self) -> layout.MapView:
        return self._archive._map_cache.view(*self._shown(), self._archive.audience)

    def refresh(self) -> layout.MapStatus:
        """Start an update in the background if one is due, and say how things stand."""
        return self._archive._map_cache.refresh()
