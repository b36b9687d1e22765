"""How far the estimates are off, whether their ranges are honest, and which objects help."""

import html
from collections.abc import Sequence
from urllib.parse import urlencode

import numpy as np
import plotly.graph_objects as go

from tdir_core.archive.learning.diagnostics import HeldOut
from tdir_core.model import CategoryDatingScore

_PROMISES = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
THIN_DECADE = 5  # dated photographs


def error_figure(held_out: HeldOut) -> go.Figure:
    decades, which, counts = np.unique(
        held_out.true_years // 10 * 10, return_inverse=True, return_counts=True
    )
    errors = np.bincount(which, held_out.errors) / counts
    thin = counts < THIN_DECADE
    bars = go.Bar(
        x=decades.tolist(),
        y=errors.tolist(),
        text=counts.tolist(),
        textposition="outside",
        cliponaxis=False,
        marker_color="var(--accent)",
        marker_opacity=np.where(thin, 0.55, 1).tolist(),
        marker_pattern={
            "shape": np.where(thin, "/", "").tolist(),
            "fillmode": "overlay",
            "fgcolor": "white",
        },
        hovertemplate="%{x}: %{y:.1f} years off, over %{text} photographs<extra></extra>",
    )
    figure = go.Figure(bars).update_yaxes(title="Years off, on average")
    return figure.update_xaxes(
        title="True date", ticksuffix="s", tickformat="d", dtick=20, hoverformat="d"
    )


def calibration_figure(held_out: HeldOut) -> go.Figure:
    figure = go.Figure()
    figure.add_scatter(
        x=_PROMISES,
        y=[held_out.coverage(promised) for promised in _PROMISES],
        name="This archive",
        line={"color": "var(--accent)", "width": 3},
        hovertemplate="Promised %{x}, held %{y}<extra></extra>",
    )
    figure.add_scatter(
        x=[0, 1],
        y=[0, 1],
        name="Exactly as promised",
        mode="lines",
        line={"color": "var(--quiet)", "dash": "dash", "width": 1},
        hoverinfo="skip",
    )
    share = {"tickformat": ".0%", "range": [0, 1.01]}
    figure.update_xaxes(share, title="What a range promises")
    return figure.update_yaxes(share, title="How often it holds the true year")


def objects_figure(scores: Sequence[CategoryDatingScore]) -> go.Figure:
    bars = go.Bar(
        y=[html.escape(each.category) for each in scores],
        x=[max(each.gain, 0) for each in scores],
        orientation="h",
        hovertext=[
            f"{each.error:.1f} years off, where a guess is {each.guess_error:.1f}; "
            f"{each.objects} objects"
            for each in scores
        ],
        customdata=[urlencode({"what": each.category}) for each in scores],
        marker_color="var(--accent)",
        hovertemplate="%{y}: %{hovertext}<br>Click to search<extra></extra>",
    )
    figure = go.Figure(bars).update_yaxes(type="category", autorange="reversed", dtick=1)
    return figure.update_xaxes(
        tickformat=".0%", title="Less error than a guess", rangemode="tozero"
    )
