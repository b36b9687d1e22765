"""Describing photographs. An edit is a decision: it lies over the record and outlives it."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from tdir_core.archive.editing.decisions import Decided, Signature, left_of_act, new_act
from tdir_core.archive.records.columns import DESCRIPTIVE, column_for, columns_of
from tdir_core.archive.records.photographs import Photograph, as_fronts, read_photographs
from tdir_core.archive.records.visibility import ForEditors
from tdir_core.archive.store.database import Store
from tdir_core.archive.store.unfinished import Finishers
from tdir_core.archive.store.values import id_list
from tdir_core.archive.writing.lines import read_caption
from tdir_core.errors import TdirError

MAX_DESCRIPTION = 4000

_IN_RECORDS = ("title", "creator", "rights")
_SURE_OBJECT = 0.2  # the detector's scores are low even where it is right
_KEYWORDS_SUGGESTED = 8


@dataclass(frozen=True)
class Suggestions:
    """The model's, and no part of any record until an archivist saves them."""

    title: str
    keywords: list[str]


class Cataloguing(ForEditors):
    """Archivists' own titles, descriptions and keywords."""

    def describe(
        self,
        photograph_ids: Iterable[int],
        texts: Mapping[str, str],
        *,
        by: str,
        add_keywords: str = "",
    ) -> Decided:
        """Give these photographs new `texts` by field, in one act. An empty text clears its field.

        `add_keywords`, separated by semicolons, join those that each photograph has.
        """
        if unknown := [name for name in texts if name not in DESCRIPTIVE]:
            raise TdirError(
                f"“{unknown[0]}” cannot be edited. These can: {', '.join(DESCRIPTIVE)}."
            )
        texts = {name: _tidy(name, text) for name, text in texts.items()}
        added = split_keywords(_tidy("keywords", add_keywords))
        ids = as_fronts(self.store, photograph_ids)
        with self.store.transaction():
            with new_act(self.store, "describing", ids, by, "", texts=texts, added=added) as act:
                described = _describe(self.store, act, ids, texts, added)
            if not described:
                raise TdirError("Nothing was changed: that is how they are described already.")
        return Decided.of(act, ids, described)

    def suggest(self, photograph_ids: Iterable[int]) -> Suggestions:
        """Keywords for the objects that at least half of these photographs show, and lack."""
        photographs = read_photographs(self.store, photograph_ids)
        rows = self.store.db.execute(
            "SELECT category FROM entries WHERE photograph_id IN (SELECT value FROM json_each(?)) "
            "AND confidence >= ? GROUP BY photograph_id, category ORDER BY max(confidence) DESC",
            (id_list(each.id for each in photographs), _SURE_OBJECT),
        )
        given = [
            {word.casefold() for word in split_keywords(each.keywords)} for each in photographs
        ]
        keywords = [
            name
            for name, count in Counter(row[0] for row in rows).most_common()
            if 2 * count >= len(photographs) and not all(name.casefold() in own for own in given)
        ]
        untitled = len(photographs) == 1 and not photographs[0].title
        title = read_caption(self.store, photographs[0].id) if untitled else ""
        return Suggestions(title, keywords[:_KEYWORDS_SUGGESTED])


def _describe(
    store: Store, act: Signature, ids: list[int], texts: Mapping[str, str], added: list[str]
) -> list[int]:
    columns, described = columns_of(store), list[int]()
    for some in store.in_turns(ids):
        edits = {
            photograph.id: json.dumps(changed, ensure_ascii=False)
            for photograph in read_photographs(store, some)
            if (changed := _edits(photograph, texts, added, columns))
        }
        described += edits
        store.db.executemany(
            "INSERT INTO decisions (batch, made_by, made_at, reason, photograph_id, kind, edits) "
            "VALUES (?, ?, ?, ?, ?, 'described', ?)",
            [(*act, *each) for each in edits.items()],
        )
    return described


def _finish_describing(store: Store, act: Signature, ids: list[int], **asked: Any) -> None:
    with store.transaction():
        _describe(store, act, left_of_act(store, act, ids, "kind = 'described'"), **asked)


FINISHERS: Finishers = {"describing": _finish_describing}


def split_keywords(text: str) -> list[str]:
    """At semicolons and bars, but not at commas, which are part of "Smith, John"."""
    return [word for part in re.split("[;|]", text) if (word := part.strip())]


def _edits(
    photograph: Photograph, texts: Mapping[str, str], added: list[str], columns: list[str]
) -> dict[str, str]:
    """What would change, by the keys of the view `edits`."""
    keywords = split_keywords(texts.get("keywords", photograph.keywords))
    present = {word.casefold() for word in keywords}
    if new := [word for word in dict.fromkeys(added) if word.casefold() not in present]:
        texts = {**texts, "keywords": "; ".join(keywords + new)}
    own_first = [*photograph.fields, *columns]
    return {
        name if name in _IN_RECORDS else f"column:{column_for(name, own_first)}": text
        for name, text in texts.items()
        if text != getattr(photograph, name)
    }


def _tidy(name: str, text: str) -> str:
    """One line, except that a description keeps its paragraphs."""
    if len(text) > MAX_DESCRIPTION:
        raise TdirError(f"That is too long for the {name}: {MAX_DESCRIPTION:,} characters at most.")
    text = unicodedata.normalize("NFC", text.encode(errors="replace").decode().replace("\0", ""))
    lines = text.splitlines() if name == "description" else [text]
    return "\n".join(" ".join(line.split()) for line in lines).strip()
