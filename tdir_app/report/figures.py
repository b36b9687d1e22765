"""The report's plots, each as Plotly's JSON."""

import html
from collections.abc import Mapping

import plotly.graph_objects as go

from tdir_core.evaluation import DEFAULT, DatingStudy, Geometry, SearchStudy
from tdir_core.model import PERIOD_YEARS

_COLOURS = ["#b3402a", "#1f6a8c", "#6b7a2e"]
_MEASURES = ("joint", "object", "date")
_SPOKES = 16


def error_by_decade(study: DatingStudy) -> str:
    figure = go.Figure()
    for dated in study.galleries:
        figure.add_scatter(
            x=[int(decade) for decade in dated.by_decade],
            y=[scores.error for scores in dated.by_decade.values()],
            hovertext=[f"{each.photographs} photographs" for each in dated.by_decade.values()],
            name=dated.gallery,
        )
    return _finished(figure, "True decade", "Mean error in years")


def calibration(study: DatingStudy) -> str:
    figure = go.Figure()
    for dated in study.galleries:
        figure.add_scatter(
            x=[each.promised for each in dated.calibration],
            y=[each.observed for each in dated.calibration],
            name=dated.gallery,
        )
    figure.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line={"dash": "dot", "width": 1})
    return _finished(figure, "Share that a range promises", "Share that it holds")


def date_precision_by(study: SearchStudy, by: str, mode: str) -> str:
    """`by` is source period, target period or gap."""
    figure = go.Figure()
    for breakdown in (each for each in study.breakdowns if (each.by, each.mode) == (by, mode)):
        default = breakdown.method == DEFAULT
        for measure, colour in zip(_MEASURES[1:], _COLOURS[1:], strict=True):
            figure.add_scatter(
                x=[each.label for each in breakdown.slices],
                y=[getattr(each, measure) for each in breakdown.slices],
                hovertext=[f"{each.queries} queries" for each in breakdown.slices],
                name=f"{measure}, {'default' if default else 'paper'}",
                line={"color": colour, "dash": "solid" if default else "dot"},
                mode="lines",
            )
    return _finished(figure.update_yaxes(range=[0, 1.02]), by.capitalize(), "Precision at 10")


def radar(study: SearchStudy, mode: str) -> str:
    """The default search, for the categories that were asked for most."""
    (found,) = (
        b for b in study.breakdowns if (b.method, b.mode, b.by) == (DEFAULT, mode, "object")
    )
    spokes = sorted(found.slices, key=lambda each: -each.queries)[:_SPOKES]
    spokes.append(spokes[0])
    figure = go.Figure()
    for measure in _MEASURES:
        figure.add_scatterpolar(
            r=[getattr(each, measure) for each in spokes],
            theta=[html.escape(str(each.label)) for each in spokes],
            name=measure,
            mode="lines",
        )
    polar = {"radialaxis": {"range": [0, 1], "dtick": 0.5}, "angularaxis": {"type": "category"}}
    return _finished(figure.update_layout(polar=polar), margin=64)


def likeness_by_gap(geometry: Mapping[str, Geometry]) -> str:
    figure = go.Figure()
    for name, measured in geometry.items():
        gaps = [PERIOD_YEARS * (1 + step) for step in range(len(measured.cosine_by_gap))]
        figure.add_scatter(x=gaps, y=measured.cosine_by_gap, name=name)
    return _finished(figure, "Years between two periods", "Cosine")


def _finished(figure: go.Figure, across: str = "", up: str = "", margin: int = 12) -> str:
    figure.update_layout(
        template="plotly_white",
        colorway=_COLOURS,
        xaxis_title=across,
        yaxis_title=up,
        legend={"orientation": "h", "x": 0, "y": 1.08, "yanchor": "bottom"},
        margin={"l": margin, "r": margin, "t": 12, "b": 24},
    )
    return str(figure.to_json())
