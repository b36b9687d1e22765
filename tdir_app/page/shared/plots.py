"""Plotly on the page: the library from this server, and figures inside our own HTML."""

from importlib.resources import files

import plotly.graph_objects as go
from fastapi import APIRouter
from fastapi.responses import FileResponse

router = APIRouter()


@router.get("/plotly.js")
def library() -> FileResponse:
    """The copy that the Python package carries, so that nothing needs a network."""
    return FileResponse(
        str(files("plotly") / "package_data" / "plotly.min.js"),
        media_type="text/javascript",
        headers={"Cache-Control": "max-age=86400"},
    )


def figure_data(figure: go.Figure) -> str:
    """For a `data-figure` attribute. Without a template, as the page's theme takes its place."""
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}
    margin = {"l": 8, "r": 8, "t": 8, "b": 8}
    figure.update_layout(template={}, legend=legend, margin=margin, dragmode=False)
    return str(figure.to_json())
