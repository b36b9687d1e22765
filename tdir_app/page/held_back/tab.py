"""The tab Held back: what TDIR hides from visitors because it cannot tell, for an editor to say."""

import gradio as gr

from tdir_app.page.held_back.routes import routes
from tdir_app.page.shared.markup import bare_html
from tdir_app.page.shared.modules import module_call
from tdir_app.page.shared.tab import Page, Tab


def build(page: Page, tab: gr.Tab) -> None:
    bare_html(value='<div id="held-back-view"></div>')
    tab.select(None, js=module_call("held_back.js", "show"))


HELD_BACK = Tab("held-back", "Held back", build, routes, editors_only=True)
