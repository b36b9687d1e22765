"""What the map asks the server as it is moved about."""

from typing import Any

import numpy as np
from fastapi import APIRouter
from fastapi.responses import HTMLResponse, JSONResponse

from tdir_app.figures.shading import SHADES, Colour, shade
from tdir_app.page.shared.markup import render
from tdir_app.web.access import ArchiveKey, CurrentArchive
from tdir_core import TdirError
from tdir_core.archive.exploring.map import MapStatus
from tdir_core.archive.exploring.map_drawing import PLANE
from tdir_core.archive.exploring.map_view import MapView
from tdir_core.arrays import Floats

MOST_POINTS = 6000  # more would only hide each other
_MARGIN = 0.09  # of the map's size, on each side

router = APIRouter(prefix="/timeline")


@router.get("/map")
def points(archive: CurrentArchive, colour: Colour = "year", corners: str = "") -> JSONResponse:
    status = archive.map.refresh()
    shown = map_view(archive.map.view(), colour, _read_corners(corners))
    return JSONResponse({**shown, "status": vars(status)})


@router.get("/status")
def status(archive: CurrentArchive) -> MapStatus:
    return archive.map.refresh()


@router.get("/card/{photograph_id}", response_class=HTMLResponse)
def card(photograph_id: int, archive: CurrentArchive, key: ArchiveKey) -> str:
    photograph = archive.photograph(photograph_id)
    return render("timeline/card.html", photograph=photograph, key=key)


def map_view(view: MapView, colour: Colour, corners: Floats | None) -> dict[str, Any]:
    """A sample of the photographs between two corners, or of all, with the key to their colours."""
    in_view = view.within(corners)
    rows = in_view[:MOST_POINTS]
    shading = shade(view, colour)
    years, path = view.year_path
    columns = {
        "id": view.ids[rows].tolist(),
        "place": listed(view.places[rows]),
        "year": np.nan_to_num(view.years[rows]).astype(int).tolist(),
        "known": view.known[rows].tolist(),
        "shade": shading.shades[rows].tolist(),
    }
    legend = render(
        "timeline/legend.html",
        shading=shading,
        shades=SHADES,
        has_path=len(years) > 0,
        in_view=len(in_view),
        drawn=len(rows),
    )
    return {
        "points": [
            dict(zip(columns, each, strict=True)) for each in zip(*columns.values(), strict=True)
        ],
        "in_view": len(in_view),
        "extent": listed(_extent(view.places[:, PLANE])),
        "path": {"years": listed(years), "places": listed(path)},
        "legend": {"ramp": bool(shading.ramp), "html": legend},
    }


def listed(numbers: Floats) -> list[Any]:
    """For JSON, without digits that no screen could show."""
    return list(numbers.astype(float).round(5).tolist())


def _extent(points: Floats) -> Floats:
    """The range of x and the range of y, [2, 2]."""
    low, high = (points.min(axis=0), points.max(axis=0)) if len(points) else np.zeros((2, 2))
    margin = np.maximum(_MARGIN * (high - low), 0.1)
    return np.column_stack([low - margin, high + margin])


def _read_corners(text: str) -> Floats | None:
    try:
        return np.array(text.split(","), float).reshape(2, 2) if text else None
    except ValueError:
        raise TdirError("A view's corners are four numbers: left, bottom, right, top.") from None
