"""The Dating tab. Gradio only takes the dropped photograph; the rest is static/editing/."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import gradio as gr

from tdir_app.page.dating.evidence import dropped_evidence
from tdir_app.page.dating.routes import routes
from tdir_app.page.shared.markup import bare_html, notice, script
from tdir_app.page.shared.modules import module_call
from tdir_app.page.shared.tab import Page, Tab
from tdir_app.web.lanes import LOOKING
from tdir_app.web.uploads import load_dropped
from tdir_core import Archive, TdirError


def build(page: Page, tab: gr.Tab) -> None:
    with gr.Row(elem_id="dating-top"):
        with gr.Column(scale=4, min_width=420):
            bare_html(value='<div id="dating-choices"></div>')
        with gr.Column(scale=1, min_width=310):
            # Not gr.Image: it converts uploads itself, which turns a 16-bit scan white.
            upload = gr.File(
                label="Date any photograph", elem_id="dating-drop", elem_classes="drop-zone"
            )
    dropped = bare_html(elem_id="dating-dropped", js_on_load=script("dating_dropped.js"))
    bare_html(value='<div id="dating-view"></div>')

    def date_dropped(file: str, request: gr.Request) -> Iterator[dict[Any, Any]]:
        yield {dropped: notice("Looking at the photograph…"), upload: None}
        try:
            for html in _dating(page.access.archive(request), page.access.key(request), Path(file)):
                yield {dropped: html}
        except TdirError as error:
            yield {dropped: notice(str(error), "problem")}

    upload.upload(date_dropped, upload, [dropped, upload], show_progress="hidden")
    dropped.clear(lambda: "", outputs=dropped, show_progress="hidden")
    tab.select(None, js=module_call("dating.js", "show"))
    if page.access.editor:
        page.blocks.load(None, js=module_call("photograph.js", "listen"))
        page.blocks.load(None, js=module_call("writing.js", "listen"))


def _dating(archive: Archive, key: str, file: Path) -> Iterator[str]:
    """The date at once, and then what the objects suggest, as finding them takes seconds."""
    image = load_dropped(file)
    evidence, note = LOOKING.run(archive.dating.evidence_for_picture, image), ""
    # Where an archive has no objects, the detector may never have been downloaded.
    if archive.has_objects:
        yield dropped_evidence(evidence, image, file.name, key, "Looking for objects…")
        try:
            evidence = replace(evidence, objects=LOOKING.run(archive.dating.date_objects_in, image))
        except TdirError as error:
            note = f"Its objects could not be looked for. {error}"
    yield dropped_evidence(evidence, image, file.name, key, note)


DATING = Tab("dating", "Dating", build, routes)
