"""HTML for the page. It all passes through templates that escape, so users' text stays text."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import gradio as gr
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tdir_app.web.parameters import write_box
from tdir_app.wording import date_label, date_source_label
from tdir_core import Match, Photograph

STATIC = Path(__file__).with_name("static")

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)


def cards(shown: Iterable[Match | Photograph], key: str, *, layout: str = "grid") -> str:
    """Photographs of the archive `key` as cards, in a `grid` or in one `row` that scrolls."""
    matches = [each if isinstance(each, Match) else Match(each, 0) for each in shown]
    return render("cards.html", matches=matches, key=key, layout=layout)


def notice(text: str, kind: str = "note") -> str:
    """One plain sentence: a `note`, or a `problem` that the user has to put right."""
    return render("notice.html", text=text, kind=kind)


def bare_html(**options: Any) -> gr.HTML:
    """A component for our own HTML, without Gradio's prose styles and default click event."""
    classes = ["bare", *options.pop("elem_classes", [])]
    return gr.HTML(**{"js_on_load": None, **options}, apply_default_css=False, elem_classes=classes)


def script(name: str) -> str:
    """A file of `static/`, for a component's `js_on_load`."""
    return (STATIC / name).read_text("utf-8")


def picture_address(photograph: int, key: str, size: str = "thumbnail") -> str:
    """Relative, so that it holds wherever the page is mounted."""
    return f"pictures/{photograph}/{size}?{urlencode({'archive': key})}"


def describe(photograph: Photograph, category: str | None = None) -> str:
    """Alternative text: the title if there is one, else what is known of the picture."""
    subject = photograph.title or (f"Photograph of: {category}" if category else "Photograph")
    return f"{subject}, {date_label(photograph)}"


def is_web_address(text: str) -> bool:
    """Only these become links; a catalogue may hold `javascript:` as easily as anything else."""
    return text.lower().startswith(("http://", "https://"))


_TEMPLATES.globals.update(
    picture_address=picture_address,
    describe=describe,
    date_label=date_label,
    date_source_label=date_source_label,
    write_box=write_box,
)
_TEMPLATES.tests["web_address"] = is_web_address
