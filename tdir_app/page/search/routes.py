"""The Search tab's answers."""

from urllib.parse import quote

from fastapi import APIRouter, Request, UploadFile

from tdir_app.exports.counts import search_counts, search_note
from tdir_app.page.search.examples import copy_to_keep
from tdir_app.page.search.question import Answer, Asked, Sent, answer
from tdir_app.page.shared.markup import render
from tdir_app.web.access import Access
from tdir_app.web.uploads import EDITORS_PICTURE_BYTES, load_upload
from tdir_app.wording import count_label
from tdir_core import Query, TdirError
from tdir_core.progress import write_size

PAGE = 24
_MOST_RESULTS = 960


def routes(access: Access) -> APIRouter:
    router = APIRouter(prefix="/search")

    @router.post("/picture")
    def reduce(picture: UploadFile) -> str:
        """Browsers cannot read most scans, so a dropped file comes here once."""
        if (picture.size or 0) > EDITORS_PICTURE_BYTES:  # a visitor's limit is lower, and earlier
            limit = write_size(EDITORS_PICTURE_BYTES)
            raise TdirError(f"{picture.filename} is too large: the limit is {limit}.")
        return copy_to_keep(load_upload(picture))

    @router.post("/results")
    def results(request: Request, question: Sent) -> Answer:
        return answer(access, request, question, draw)

    def draw(asked: Asked, made: Answer) -> None:
        query, text = asked.query, asked.parameters.get("shown", "")
        shown = min(max(int(text[:9]), PAGE), _MOST_RESULTS) if text.isdecimal() else PAGE
        found = asked.archive.search(query, k=shown, tidy=True, counted=True)
        assert found.count
        matches = [match for match in found.matches if not match.weak]
        made.reading, made.ids = found.reading, [match.photograph.id for match in matches]
        free_words = query.what and not (found.category or query.words)
        made.html = render(
            "search/results.html",
            reading=found.reading,
            query=query,
            count=found.count,
            total=count_label(query, found.count),
            table=quote(search_counts(query, found)),
            note=search_note(query, found),
            matches=matches,
            weak=[match for match in found.matches if match.weak],
            in_records=free_words and asked.archive.search(Query(words=query.what), k=1).matches,
            labelled=bool(found.category),
            struck=asked.archive.photographs(dict.fromkeys(query.struck)),
            more=found.more,
            next_page=shown + PAGE,
            most=_MOST_RESULTS,
            key=asked.key,
            layout="grid",
            editor=access.editor,
        )

    return router
