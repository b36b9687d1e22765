"""Where the tab's parts stand."""

import gradio as gr

from tdir_app.page.search.form import ANSWER, build_form
from tdir_app.page.search.routes import router
from tdir_app.page.search.suggestions import suggest
from tdir_app.page.shared.markup import bare_html, render
from tdir_app.page.shared.tab import Page, Tab
from tdir_core import TdirError


def build(page: Page) -> None:
    with gr.Row(elem_classes="asking"):
        with gr.Column(scale=1, min_width=290, elem_id="search-form", elem_classes="question"):
            filters = build_form()
        with gr.Column(scale=4, min_width=420):
            suggestions = bare_html(elem_id="suggestions")
            bare_html(ANSWER, elem_id="results", module="search/results.js")

    def offer(request: gr.Request) -> tuple[str, str]:
        try:
            archive, key = page.access.archive(request), page.access.key(request)
        except TdirError:  # the results say why
            return "", ""
        return (
            render(
                "search/suggestions.html",
                suggestions=suggest(archive),
                categories=sorted(archive.categories),
                key=key,
            ),
            render(
                "search/filters.html", collections=archive.collections(), columns=archive.columns()
            ),
        )

    page.blocks.load(offer, outputs=[suggestions, filters], show_progress="hidden")


SEARCH = Tab("search", "Search", build, for_anyone=router)
