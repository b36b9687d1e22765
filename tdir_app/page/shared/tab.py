"""What each tab's folder defines, in its tab.py.

A view that is a plain function of the archive is a Gradio listener. Where the browser holds state,
a module of the folder asks the tab's routes.
"""

from collections.abc import Callable
from dataclasses import dataclass

import gradio as gr
from fastapi import APIRouter

from tdir_app.web.access import Access


@dataclass(frozen=True)
class Page:
    """What the tabs share."""

    access: Access
    blocks: gr.Blocks


@dataclass(frozen=True)
class Tab:
    """One that has no routes for anyone is not on a visitor's page."""

    id: str
    label: str
    build: Callable[[Page], None]
    for_anyone: APIRouter | None = None
    for_editors: APIRouter | None = None
