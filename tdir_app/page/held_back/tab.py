"""The tab, as one piece of HTML that its module fills."""

from tdir_app.page.held_back.routes import router
from tdir_app.page.shared.markup import bare_html
from tdir_app.page.shared.tab import Page, Tab


def build(page: Page) -> None:
    bare_html('<div id="held-back-view"></div>', module="held_back/held_back.js")


HELD_BACK = Tab("held-back", "Held back", build, for_editors=router)
