"""The tab, as one piece of HTML that its module fills."""

from tdir_app.page.shared.markup import bare_html, render
from tdir_app.page.shared.tab import Page, Tab
from tdir_app.page.table.routes import router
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


def build(page: Page) -> None:
    values = {"fields": _FIELDS, "longest": MAX_DESCRIPTION, "most_for_series": MOST_FOR_SERIES}
    bare_html(render("table/table.html", **values), module="table/table.js")


TABLE = Tab("table", "Light table", build, for_editors=router)
