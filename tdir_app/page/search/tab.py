"""The Search tab. The search itself is kept in the browser: see static/search/question.js."""

import gradio as gr

from tdir_app.page.search.form import ANSWER, build_form
from tdir_app.page.search.routes import routes
from tdir_app.page.search.suggestions import suggest
from tdir_app.page.shared.markup import bare_html, render, script
from tdir_app.page.shared.tab import Page, Tab
from tdir_core import TdirError


def build(page: Page, tab: gr.Tab) -> None:
    with gr.Row(elem_classes="asking"):
        with gr.Column(scale=1, min_width=290, elem_id="search-form", elem_classes="question"):
            filters = build_form()
        with gr.Column(scale=4, min_width=420):
            suggestions = bare_html(elem_id="suggestions")
            bare_html(value=ANSWER, elem_id="results", js_on_load=script("search/results.js"))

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


SEARCH = Tab("search", "Search", build, routes)
