"""The Lists tab: the named lists, the restricted photographs, and taking any of it home."""

import gradio as gr

from tdir_app.page.lists.routes import routes
from tdir_app.page.shared.markup import bare_html
from tdir_app.page.shared.modules import module_call
from tdir_app.page.shared.tab import Page, Tab


def build(page: Page, tab: gr.Tab) -> None:
    bare_html(value='<div id="lists-view"></div>')
    tab.select(None, js=module_call("lists.js", "show"))


LISTS = Tab("lists", "Lists and export", build, routes, editors_only=True)
