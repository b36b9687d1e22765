"""HTML for the page. It all passes through templates that escape, so users' text stays text."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import gradio as gr

from tdir_app.rendering import TEMPLATES, render
from tdir_app.web.parameters import write_box
from tdir_app.web.pictures import picture_address
from tdir_app.wording import date_label
from tdir_core import Match, Photograph

STATIC = Path(__file__).parents[1] / "static"


def cards(shown: Iterable[Match | Photograph], key: str, *, layout: str = "grid") -> str:
    """Photographs of the archive `key` as cards, in a `grid` or in one `row` that scrolls."""
    matches = [each if isinstance(each, Match) else Match(each, 0) for each in shown]
    return render("shared/cards.html", matches=matches, key=key, layout=layout)


def notice(text: str, kind: str = "note") -> str:
    """One plain sentence: a `note`, or a `problem` that the user has to put right."""
    return render("shared/notice.html", text=text, kind=kind)


def bare_html(**options: Any) -> gr.HTML:
    """A component for our own HTML, without Gradio's prose styles and default click event."""
    classes = ["bare", *options.pop("elem_classes", [])]
    return gr.HTML(**{"js_on_load": None, **options}, apply_default_css=False, elem_classes=classes)


def script(name: str) -> str:
    """A file of `static/`, for a component's `js_on_load`."""
    return (STATIC / name).read_text("utf-8")


def describe(photograph: Photograph, category: str | None = None) -> str:
    """Alternative text: the title if there is one, else what is known of the picture."""
    subject = photograph.title or (f"Photograph of: {category}" if category else "Photograph")
    return f"{subject}, {date_label(photograph)}"


TEMPLATES.globals.update(picture_address=picture_address, describe=describe, write_box=write_box)
