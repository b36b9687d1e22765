"""The Through time tab: the search's subject in each decade, and how common it is."""

import gradio as gr

from tdir_app.page.search.form import ANSWER, drop_zone, subject_box
from tdir_app.page.shared.markup import bare_html
from tdir_app.page.shared.plots import plotting_script
from tdir_app.page.shared.tab import Page, Tab
from tdir_app.page.through_time.routes import routes


def build(page: Page, tab: gr.Tab) -> None:
    with gr.Row(elem_classes="asking"):
        with gr.Column(scale=1, min_width=290, elem_id="follow-form", elem_classes="question"):
            subject_box("Follow", "follow")
            drop_zone("like", "Or this object or place", "follow")
            gr.Button("Show the decades", variant="primary", elem_id="run-follow")
        with gr.Column(scale=4, min_width=420):
            scripts = plotting_script("figures.js", "search/through_time.js")
            bare_html(value=ANSWER, js_on_load=scripts, elem_id="story")


THROUGH_TIME = Tab("through-time", "Through time", build, routes)
