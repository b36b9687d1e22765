"""Fill the report's template, and write it."""

import json
from dataclasses import asdict
from pathlib import Path

from plotly.offline import get_plotlyjs

from tdir_app.rendering import render
from tdir_app.report import figures
from tdir_core.archive.learning.training import Evaluation
from tdir_core.errors import TdirError
from tdir_core.evaluation import DEFAULT, FEWEST_ANSWERS, MODES


def write_report(evaluation: Evaluation, file: Path) -> None:
    """Write the HTML to `file`, and the same figures as JSON beside it."""
    page = render(
        "report.html",
        evaluation=evaluation,
        figures=figures,
        modes=MODES,
        default=DEFAULT,
        fewest_answers=FEWEST_ANSWERS,
        plotly=get_plotlyjs(),
    )
    try:
        file.write_text(page, "utf-8")
        file.with_suffix(".json").write_text(json.dumps(asdict(evaluation), indent=1), "utf-8")
    except OSError as error:
        raise TdirError(f"Cannot write {error.filename or file}: {error.strerror}.") from error
