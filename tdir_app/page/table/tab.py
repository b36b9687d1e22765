"""The light table. It is plain HTML and static/editing/table.js, on routes of its own."""

import gradio as gr

from tdir_app.page.shared.markup import bare_html, render
from tdir_app.page.shared.modules import module_call
from tdir_app.page.shared.tab import Page, Tab
from tdir_app.page.table.routes import routes
from tdir_core.archive.editing.describing import MAX_DESCRIPTION
from tdir_core.archive.editing.sorting import MOST_FOR_SERIES

_FIELDS = (
    ("title", "Title", ""),
    ("description", "Description", ""),
    ("place", "Place", ""),
    ("creator", "Photographer", ""),
    ("keywords", "Keywords", "harbour; cranes"),
    ("rights", "Rights", ""),
    ("series", "Series", ""),
)


def build(page: Page, tab: gr.Tab) -> None:
    values = {"fields": _FIELDS, "longest": MAX_DESCRIPTION, "most_for_series": MOST_FOR_SERIES}
    bare_html(value=render("table/table.html", **values))
    tab.select(None, js=module_call("table.js", "show"))


TABLE = Tab("table", "Light table", build, routes, editors_only=True)
