"""Exploring: the archive as a map and along one axis of time, and the model that dates it."""

import gradio as gr

from tdir_app.page.shared.tab import Page, Tab
from tdir_app.page.timeline.axis_view import build_axis
from tdir_app.page.timeline.map_routes import routes
from tdir_app.page.timeline.map_view import build_map
from tdir_app.page.timeline.model_view import build_model


def build(page: Page, tab: gr.Tab) -> None:
    with gr.Tabs():
        with gr.Tab("Map", id="map") as view:
            build_map(page, [tab.select, view.select])
        with gr.Tab("Time axis", id="time-axis"):
            build_axis(page)
        with gr.Tab("Model", id="model", elem_id="model-tab") as model:
            build_model(page, model)


TIMELINE = Tab("timeline", "Timeline and model", build, routes)
