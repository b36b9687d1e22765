"""The tab, as one piece of HTML that its module fills."""

from tdir_app.page.lists.routes import router
from tdir_app.page.shared.markup import bare_html
from tdir_app.page.shared.tab import Page, Tab


def build(page: Page) -> None:
    bare_html('<div id="lists-view"></div>', module="lists/lists.js")


LISTS = Tab("lists", "Lists and export", build, for_editors=router)
