"""The tab, as one piece of HTML that its module fills."""

from tdir_app.adding.drops import MAX_FILE_BYTES
from tdir_app.page.add.routes import router
from tdir_app.page.shared.markup import bare_html, render
from tdir_app.page.shared.tab import Page, Tab
from tdir_core.sources import MAX_BYTES, MAX_FILES


def build(page: Page) -> None:
    html = render(
        "add/tab.html",
        file_gb=MAX_FILE_BYTES // 10**9,
        zip_files=MAX_FILES,
        zip_gb=MAX_BYTES // 10**9,
    )
    bare_html(html, elem_id="add", module="add/add.js")


ADD = Tab("add", "Add photographs", build, for_editors=router)
