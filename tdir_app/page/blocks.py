"""The page as a whole: the masthead, the tabs and the theme."""

from typing import Any

import gradio as gr
from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from tdir_app.page.add.tab import ADD
from tdir_app.page.dating.tab import DATING
from tdir_app.page.export import routes as exporting
from tdir_app.page.held_back.tab import HELD_BACK
from tdir_app.page.lists.tab import LISTS
from tdir_app.page.photograph import copies, view
from tdir_app.page.search.tab import SEARCH
from tdir_app.page.shared.markup import STATIC, bare_html, notice, render, script
from tdir_app.page.shared.tab import Page, Tab
from tdir_app.page.shell import downloads
from tdir_app.page.table.tab import TABLE
from tdir_app.page.through_time.tab import THROUGH_TIME
from tdir_app.page.timeline.tab import TIMELINE
from tdir_app.web.access import Access
from tdir_core import TdirError

_TABS = (SEARCH, THROUGH_TIME, ADD, TABLE, DATING, HELD_BACK, LISTS, TIMELINE)
_WORKERS = 4  # calls of one listener at a time; Gradio's default is one
_LONGEST_QUEUE = 256
_QUEUE_POLL_SECONDS = 0.025
# Each adds to `tdir`, and may use what those before it added.
_SCRIPTS = (
    *("page.js", "history.js", "photograph.js", "copies.js", "ticks.js", "export.js"),
    *(f"search/{name}.js" for name in ("pictures", "question", "form", "view")),
    "removing.js",
)

# Fonts by name only: Gradio's own themes would fetch theirs from Google.
_THEME = gr.themes.Base(
    primary_hue="teal",
    neutral_hue="stone",
    radius_size="sm",
    font=["system-ui", "Segoe UI", "Helvetica", "Arial", "sans-serif"],
    font_mono=["ui-monospace", "Consolas", "monospace"],
).set(
    body_background_fill="*neutral_50",
    body_text_color_subdued="*neutral_600",
    body_text_color_subdued_dark="*neutral_300",
    block_info_text_color="*neutral_600",
    block_info_text_color_dark="*neutral_300",
    block_title_text_color="*neutral_700",
    block_label_text_color="*neutral_700",
    input_placeholder_color="*neutral_500",
    input_placeholder_color_dark="*neutral_400",
    input_background_fill="white",
    input_background_fill_dark="*neutral_900",
    input_border_width="1px",
    input_border_color="*neutral_400",
    input_border_color_dark="*neutral_500",
    button_primary_background_fill="*primary_700",
    button_primary_background_fill_hover="*primary_800",
    button_primary_background_fill_dark="*primary_700",
    button_primary_background_fill_hover_dark="*primary_800",
    color_accent="*primary_700",
    slider_color="*primary_700",
    slider_color_dark="*primary_400",
)


def mount_page(app: FastAPI, access: Access, *, max_file_size: int, sign_in: str = "") -> gr.Blocks:
    """Put the page at the root of `app`. Routes added after this would lie behind it."""
    app.mount("/page", StaticFiles(directory=STATIC))
    app.include_router(view.routes(access))
    app.include_router(copies.routes(access))
    app.include_router(downloads.routes(access))
    app.include_router(exporting.routes(access))
    for tab in _tabs_for(access):
        if tab.routes:
            app.include_router(tab.routes(access), include_in_schema=False)
    blocks = _build(access, sign_in)
    styles = (f'<link rel="stylesheet" href="page/{css.name}">' for css in STATIC.glob("*.css"))
    # Or they queue behind the first results' pictures, whose buttons do nothing meanwhile.
    early = ("photograph.js", "common.js") if access.editor else ()
    modules = (f'<link rel="modulepreload" href="page/editing/{name}">' for name in early)
    options: dict[str, Any] = {
        "theme": _THEME,
        "head": "".join([*sorted(styles), *modules])
        + f"<script>{''.join(map(script, _SCRIPTS))}</script>",
        "favicon_path": str(STATIC / "icon.svg"),
        "footer_links": [],
        "run_history": False,
        "ssr_mode": False,
        "mcp_server": False,
        "enable_monitoring": False,
        "show_error": False,
    }
    gr.mount_gradio_app(app, blocks, "/", max_file_size=max_file_size, **options)
    return blocks


def _tabs_for(access: Access) -> list[Tab]:
    """A visitor's page is built without the editors' tabs, so their actions do not exist there."""
    return [tab for tab in _TABS if access.editor or not tab.editors_only]


def _build(access: Access, sign_in: str) -> gr.Blocks:
    def masthead(request: gr.Request) -> str:
        try:
            archive = access.archive(request)
        except TdirError as error:
            return notice(str(error), "problem")
        return render(
            "shell/masthead.html",
            refs=access.refs(),
            key=access.key(request),
            **vars(archive.counts()),
            questions=access.editor and archive.held_back.count_questions(),
            demo=archive.is_demo,
            warning=access.registry.warning(access.key(request)) if access.editor else "",
            editor=access.editor,
            sign_in=sign_in,
            user=access.user(request),
            visitors_see_it=access.key(request) == access.registry.first.key,
        )

    with gr.Blocks(title="TDIR", analytics_enabled=False, fill_width=True) as blocks:
        page = Page(access, blocks)
        top = gr.HTML(js_on_load=None, apply_default_css=False, elem_id="masthead")
        bare_html(elem_id="downloads", js_on_load=script("downloads.js"))
        with gr.Tabs(elem_id="tabs") as tabs:
            for tab in _tabs_for(access):
                with gr.Tab(tab.label, id=tab.id, elem_id=f"{tab.id}-tab") as item:
                    tab.build(page, item)
        bare_html(value=render("shell/ticked.html", editor=access.editor), elem_id="ticked")
        gr.on([blocks.load, tabs.change], masthead, outputs=top, show_progress="hidden")
    for listener in blocks.fns.values():
        listener.api_visibility = "undocumented"  # programs have the HTTP API
    blocks.queue(default_concurrency_limit=_WORKERS, max_size=_LONGEST_QUEUE)
    # Gradio polls its queue a thousand times a second, which takes a tenth of an idle core.
    blocks._queue.sleep_when_free = _QUEUE_POLL_SECONDS
    return blocks
