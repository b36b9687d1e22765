"""Where the tab's parts stand."""

import gradio as gr
from fastapi import APIRouter

from tdir_app.page.shared.markup import bare_html, render
from tdir_app.page.shared.tab import Page, Tab
from tdir_app.page.timeline import beside, map_routes
from tdir_app.page.timeline.axis_view import build_axis
from tdir_app.page.timeline.model_view import build_model

router = APIRouter()
router.include_router(map_routes.router)
router.include_router(beside.router)


def build(page: Page) -> None:
    with gr.Tabs():
        with gr.Tab("Map", id="map"):
            bare_html(render("timeline/map.html"), module="timeline/map/map.js", elem_id="map")
        with gr.Tab("Time axis", id="time-axis"):
            build_axis(page)
        with gr.Tab("Model", id="model", elem_id="model-tab") as model:
            build_model(page, model)


TIMELINE = Tab("timeline", "Timeline and model", build, for_anyone=router)
