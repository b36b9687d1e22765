"""What each tab's folder defines in its tab.py."""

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
    id: str
    label: str
    build: Callable[[Page, gr.Tab], None]
    routes: Callable[[Access], APIRouter] | None = None
    editors_only: bool = False
