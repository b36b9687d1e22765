"""The Model tab: how well the model dates this archive, and what it has made of time."""

import gradio as gr

from tdir_app.figures import accuracy, proxies
from tdir_app.page.shared.markup import bare_html, render
from tdir_app.page.shared.plots import figure_data
from tdir_app.page.shared.tab import Page
from tdir_core import Archive
from tdir_core.archive.learning.diagnostics import FEWEST_DATED
from tdir_core.model import COVERAGE, Head

_CLOSE_ENOUGH = 5  # years


def build_model(page: Page, tab: gr.Tab) -> None:
    dating, periods, objects = (
        bare_html(module="timeline/model.js", triggers=["sort"], elem_id=f"model-{name}")
        for name in ("dating", "periods", "objects")
    )

    def arrive(request: gr.Request) -> tuple[str, str, str]:
        archive = page.access.archive(request)
        return _dating(archive), _periods(archive.head), _objects(archive.head, "period")

    def sort(request: gr.Request, event: gr.EventData) -> str:
        return _objects(page.access.archive(request).head, event.order)

    tab.select(
        arrive, outputs=[dating, periods, objects], show_progress="minimal", show_progress_on=dating
    )
    objects.sort(sort, outputs=objects, show_progress="hidden")


def _dating(archive: Archive) -> str:
    held_out = archive.diagnostics.held_out()
    telling = [each for each in archive.diagnostics.category_scores() if each.gain > 0]
    measured = None
    if held_out:
        errors = held_out.errors
        measured = {
            "count": len(errors),
            "error": errors.mean(),
            "guessing": held_out.guessing_error,
            "close": (errors <= _CLOSE_ENOUGH).mean(),
            "coverage": held_out.coverage(COVERAGE),
            "learned": held_out.learned,
            "by_decade": figure_data(accuracy.error_figure(held_out)),
            "calibration": figure_data(accuracy.calibration_figure(held_out)),
        }
        if scores := held_out.learned and held_out.learned.scores:
            measured |= {
                "error": scores.error,
                "close": scores.within_5,
                "coverage": scores.coverage,
            }
    return render(
        "timeline/model_dating.html",
        measured=measured,
        fewest=FEWEST_DATED,
        thin=accuracy.THIN_DECADE,
        close_enough=_CLOSE_ENOUGH,
        telling=telling,
        telling_figure=figure_data(accuracy.objects_figure(telling)),
    )


def _periods(head: Head) -> str:
    spaces = proxies.spaces_of(head)
    return render(
        "timeline/model_periods.html",
        maps=[(each, figure_data(proxies.period_heatmap(head, each))) for each in spaces],
        gaps=figure_data(proxies.gap_figure(spaces)),
    )


def _objects(head: Head, order: str) -> str:
    spaces = proxies.spaces_of(head)
    rows = proxies.category_order(head.categories, spaces[0], order)
    return render(
        "timeline/model_objects.html",
        maps=[(each, figure_data(proxies.category_heatmap(head, each, rows))) for each in spaces],
        categories=len(rows),
        orders=proxies.ORDERS,
        order=order,
    )
