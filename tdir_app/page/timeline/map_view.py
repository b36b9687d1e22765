"""The map, and what Python puts on and beside it: a lasso's catch, a search, a dropped picture."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gradio as gr
import numpy as np

from tdir_app.page.search.examples import data_address
from tdir_app.page.shared.markup import bare_html, cards, notice, render
from tdir_app.page.shared.plots import plotting_script
from tdir_app.page.shared.tab import Page
from tdir_app.page.timeline.map_routes import listed
from tdir_core import Archive, Example, TdirError
from tdir_core.archive.search.query import write_years
from tdir_core.arrays import Floats
from tdir_core.sources import load_picture

PAGE = 48
_MOST_CORNERS = 1000
_SCRIPTS = ("dots", "symbols", "plane", "space", "pictures", "gestures", "map")
_ANNOUNCE = 'watch("value", () => setTimeout(() => dispatchEvent(new Event("tdir:marks"))));'
_LAST_SEARCH = """async () => {
  const answer = await (await tdir.results)?.answer();
  return answer ? `${answer.ids} ${answer.reading}` : "";
}"""
_TO_THE_TOP = 'watch("value", () => element.querySelector(".cards")?.scrollTo(0, 0));'


def build_map(page: Page, openings: list[Any]) -> None:
    """`openings` are the events by which the map comes into view."""
    access = page.access
    with gr.Row():
        with gr.Column(scale=3, min_width=480):
            chart = bare_html(
                value=render("timeline/map.html"),
                js_on_load=plotting_script(*(f"map/{name}.js" for name in _SCRIPTS)),
                elem_id="map",
            )
        with gr.Column(scale=1, min_width=345):
            lassoed = bare_html(
                value=render("timeline/guide.html"), js_on_load=_TO_THE_TOP, elem_id="lassoed"
            )
            searched = bare_html(js_on_load=_ANNOUNCE, elem_id="search-on-map")
            last_search = gr.Textbox(visible=False)
            upload = gr.File(
                label="Where does your photograph belong?",
                elem_id="map-drop",
                elem_classes="drop-zone",
            )
            dropped = bare_html(js_on_load=_ANNOUNCE, elem_id="dropped-on-map")

    def lasso(request: gr.Request, event: gr.EventData) -> str:
        try:
            return _catch(access.archive(request), access.key(request), event.outline, event.skip)
        except TdirError as error:
            return notice(str(error), "problem")

    def mark_search(search: str, request: gr.Request) -> str:
        return _mark_search(access.archive(request), search) if search else ""

    def mark_picture(file: str, request: gr.Request) -> tuple[str, None]:
        try:
            return _mark_picture(access.archive(request), Path(file)), None
        except TdirError as error:
            return notice(str(error), "problem"), None

    chart.lasso(lasso, outputs=lassoed, trigger_mode="always_last", show_progress="hidden")
    for listen in (*openings, chart.redrawn):
        listen(mark_search, last_search, searched, js=_LAST_SEARCH, show_progress="hidden")
    chart.redrawn(lambda: "", outputs=dropped, show_progress="hidden")  # its place is no more
    upload.upload(mark_picture, upload, [dropped, upload], show_progress_on=upload)


def _catch(archive: Archive, key: str, outline: Any, skip: Any) -> str:
    view = archive.map.view()
    try:
        corners, skip = np.array(outline, float).reshape(-1, 2), max(int(skip), 0)
        rows = view.enclosed(corners[:: 1 + len(corners) // _MOST_CORNERS])
    except (TypeError, ValueError):
        raise TdirError("That is not an outline on the map. Draw it again.") from None
    years = view.years[rows][~np.isnan(view.years[rows])]
    return render(
        "timeline/lassoed.html",
        count=len(rows),
        years=write_years((int(years[0]), int(years[-1]))).replace("-", "–") if len(years) else "",
        estimated=int((~view.known[rows]).sum()),
        cards=cards(archive.photographs(view.ids[rows[skip : skip + PAGE]]), key),
        skip=skip,
        page=PAGE,
    )


def _mark_search(archive: Archive, search: str) -> str:
    """`search` is the results' ids with commas between them, a space, and the reading."""
    view = archive.map.view()
    ids, _, reading = search.partition(" ")
    rows = view.rows_of([int(each) for each in re.findall(r"[0-9]{1,17}", ids)])
    if not len(rows):
        return ""
    text = f"Your search’s results are ringed. {reading}"
    return _marks(text, "Your search", view.place_search(rows), listed(view.places[rows]))


def _mark_picture(archive: Archive, file: Path) -> str:
    image = load_picture(file).image
    view = archive.map.view()
    if not len(view.ids):
        raise TdirError("There is no map yet to put it on.")
    example = Example(image)
    estimate = archive.date(example)
    place = view.place_picture(archive.features_of(example).context, estimate.year)
    text = f"It is marked beside its look-alikes. Estimated {estimate.low}–{estimate.high}."
    return _marks(text, "Your photograph", place, picture=data_address(image))


def _marks(
    text: str, pin: str, place: Floats, results: Sequence[Any] = (), picture: str = ""
) -> str:
    marks = {"pins": [{"text": pin, "place": listed(place)}], "results": results}
    return render("timeline/marks.html", text=text, marks=marks, picture=picture)
