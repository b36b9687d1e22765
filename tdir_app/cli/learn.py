"""tdir learn: give an archive its own head."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tdir_app.cli._options import archive_option, emit, json_option, progress_bars

if TYPE_CHECKING:
    from tdir_core.archive.learning.learning import LearningReport


@click.command()
@archive_option
@click.option("--undo", is_flag=True, help="Go back to the head that the last learning replaced.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option(
    "--automatic/--no-automatic",
    default=None,
    help="Only say whether the archive learns by itself from each new date, as it does at first.",
)
@json_option
def command(
    archive: Path | None, undo: bool, seed: int, automatic: bool | None, as_json: bool
) -> None:
    """Learn from the archive's dated photographs, and date the others again.

    Nothing is encoded. One date is enough. The result is kept unless it is clearly worse on
    held-out photographs.

    \b
    Example:
      tdir learn --archive my-archive
    """
    from tdir_core import Archive

    with Archive.open(archive) as opened, progress_bars() as progress:
        if automatic is not None:
            opened.learning.set_automatic(automatic, progress)
        if automatic is not None and not undo:
            value: dict[str, object] = {"head": opened.head.name, "automatic": automatic}
            text = f"The archive learns {'from each new date' if automatic else 'only when asked'}."
        elif undo:
            head = opened.learning.undo(progress)
            value, text = {"head": head}, f"The archive is dated by {head} again."
        else:
            report = opened.learning.learn(progress, seed)
            value, text = asdict(report), _describe(report)
    emit(value, text, as_json)


def _describe(report: LearningReport) -> str:
    if not report.kept:
        return str(report)
    if report.scores is None:
        return f"{report}\n`tdir learn --undo` goes back."
    rows = {f"{decade}s": scores for decade, scores in report.by_decade.items()}
    table = (
        f"{name:<6}{each.photographs:>13,}{each.error:>7.1f}{each.within_5:>16.0%}"
        f"{each.coverage:>18.0%}"
        for name, each in (rows | {"Expect": report.scores}).items()
    )
    heading = "        Photographs  Error  Within 5 years  In the 80% range"
    lines = [str(report), "`tdir learn --undo` goes back.", "", heading, *table]
    if best := [
        each.category for each in report.category_scores[:5] if each.error < each.guess_error
    ]:
        lines.append(f"\nThe objects that tell the date best: {', '.join(best)}.")
    return "\n".join(lines)
