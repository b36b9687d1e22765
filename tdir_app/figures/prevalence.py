"""How common a subject is, decade by decade."""

from collections.abc import Sequence

import plotly.graph_objects as go

from tdir_core.archive.exploring.timeline import Decade


def prevalence_figure(decades: Sequence[Decade]) -> go.Figure:
    """The band is the 80% interval, so that one photograph in three does not pass for a trend."""
    years = [decade.first for decade in decades]
    lows, highs = zip(*(decade.share_range for decade in decades), strict=True)
    band = go.Scatter(
        x=years + years[::-1],
        y=lows + highs[::-1],
        mode="none",
        fill="toself",
        fillcolor="var(--accent)",
        opacity=0.14,
        hoverinfo="skip",
    )
    line = go.Scatter(
        x=years,
        y=[decade.share for decade in decades],
        mode="lines+markers",
        line={"color": "var(--accent)", "width": 3},
        cliponaxis=False,
        hovertext=[f"{decade.showing} of {decade.examined}" for decade in decades],
        hovertemplate="%{x}: %{y}, or %{hovertext}<extra></extra>",
    )
    # The axis fits the line, not the wide band of a decade with two photographs.
    top = min(max(1.35 * max(decade.share for decade in decades), 0.05), 1)
    figure = go.Figure([band, line]).update_layout(showlegend=False)
    figure.update_xaxes(
        dtick=10, ticksuffix="s", tickformat="d", range=[years[0] - 4, years[-1] + 4]
    )
    return figure.update_yaxes(tickformat=".0%", range=[0, top], title="Share of photographs")
