"""The Add tab. It is plain HTML on routes of its own, as Gradio cannot take a dropped folder."""

import gradio as gr

from tdir_app.adding.drops import MAX_FILE_BYTES
from tdir_app.page.add.routes import routes
from tdir_app.page.shared.markup import bare_html, render, script
from tdir_app.page.shared.tab import Page, Tab
from tdir_core.sources import MAX_BYTES, MAX_FILES


def build(page: Page, tab: gr.Tab) -> None:
    html = render(
        "add/tab.html",
        file_gb=MAX_FILE_BYTES // 10**9,
        zip_files=MAX_FILES,
        zip_gb=MAX_BYTES // 10**9,
    )
    bare_html(value=html, elem_id="add", js_on_load=script("add.js"))


ADD = Tab("add", "Add photographs", build, routes, editors_only=True)
