"""The tab, as one piece of HTML that its module fills."""

from tdir_app.page.dating.routes import for_anyone, for_editors
from tdir_app.page.shared.markup import bare_html, render
from tdir_app.page.shared.tab import Page, Tab


def build(page: Page) -> None:
    bare_html(render("dating/tab.html"), module="dating/dating.js")


DATING = Tab("dating", "Dating", build, for_anyone, for_editors)
