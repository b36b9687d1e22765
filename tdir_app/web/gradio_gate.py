"""Leaves open only those of Gradio's routes that the page needs.

Gradio would take uploads, serve them to anyone who knows their paths, and act as a proxy.
No listener of the page has an input, so none can be sent a path or an address as a file.
"""

import re

from starlette.types import ASGIApp, Receive, Scope, Send

from tdir_app.web.guards import refusal, route_path

# A list of what is open, so that a route which a later Gradio adds starts out closed.
_OPEN = re.compile(
    r"/(config|theme\.css|favicon\.ico|manifest\.json|robots\.txt|(assets|static|svelte)/.+)?"
    r"|/gradio_api/(info|app_id|queue/join|queue/data|heartbeat/[\w-]+|cancel)"
)


class GradioGate:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_open = scope["type"] == "http" and _OPEN.fullmatch(route_path(scope))
        await (self.app if is_open else refusal(404, "Not Found"))(scope, receive, send)
