"""The tab's answer to the search."""

from itertools import groupby
from urllib.parse import quote

from fastapi import APIRouter

from tdir_app.exports.counts import story_counts
from tdir_app.figures.prevalence import prevalence_figure
from tdir_app.page.search.question import Answer, Asked, Sent, answer
from tdir_app.page.shared.markup import notice, render
from tdir_app.page.shared.plots import figure_data
from tdir_app.web.access import ArchiveKey, CurrentArchive
from tdir_core.archive.search.query import write_years

router = APIRouter()


@router.post("/through-time")
def story(archive: CurrentArchive, key: ArchiveKey, question: Sent) -> Answer:
    return answer(archive, key, question, _draw, timeless=True)


def _draw(asked: Asked, made: Answer) -> None:
    if not asked.query.has_subject:
        made.html = notice("Choose something to follow through the decades.")
        return
    story = asked.archive.timeline.follow(asked.query)
    if not story.decades:
        made.html = notice("No photograph with a date or an estimate passes the search’s filters.")
        return
    rows = [(decade, write_years(decade.years)) for decade in story.decades]
    made.html = render(
        "through_time/story.html",
        reading=story.reading.replace(", from any time", ", through time", 1).removesuffix("."),
        figure=figure_data(prevalence_figure(story.decades)),
        sampled=max((d.examined for d in story.decades if d.examined < d.photographs), default=0),
        table=quote(story_counts(story)),
        # Decades in a row that have nothing to show share one line.
        runs=[(found, list(run)) for found, run in groupby(rows, lambda row: bool(row[0].matches))],
        labelled=bool(story.category),
        struck=asked.archive.photographs(dict.fromkeys(asked.query.struck)),
        key=asked.key,
        layout="row",
    )
