"""The part of `tdir train` that trains a backbone."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from tdir_app.cli._options import emit, progress_bars

_OPTIONS = (
    click.option("--backbone", metavar="NAME", help="Train this timm model end to end, on crops."),
    click.option("--epochs", type=click.IntRange(1), help="With --backbone.  [default: 10]"),
    click.option(
        "--pairs",
        "pairs_a_step",
        type=click.IntRange(1),
        help="With --backbone: pairs of crops a step.  [default: 32]",
    ),
    click.option(
        "--side", type=click.IntRange(32), help="With --backbone: a crop's size, if not its own."
    ),
    click.option(
        "--sample", type=click.IntRange(1), help="With --backbone: use only so many photographs."
    ),
)


def backbone_options(command: Any) -> Any:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def wants_backbone(options: dict[str, Any], folder: Path) -> bool:
    """Whether the options ask for one. What would stop it is raised now, before any indexing."""
    if not options["backbone"]:
        if any(options.values()):
            raise click.UsageError("--epochs, --pairs, --side and --sample need --backbone.")
        return False
    from tdir_core.model.training.backbone import check_backbone

    check_backbone(options["backbone"], folder)
    return True


def train_and_report(
    archive: Path | None,
    folder: Path,
    device: str,
    as_json: bool,
    sample: int | None,
    **recipe: Any,
) -> None:
    from tdir_core import Archive
    from tdir_core.model.training.backbone import Recipe, train_backbone

    given = Recipe(**{name: value for name, value in recipe.items() if value is not None})
    with progress_bars() as progress:
        with Archive.open(archive) as opened:
            crops = opened.training.crops(sample, progress)
        report = train_backbone(crops, given, folder, device, progress)
    lines = [f"Trained {given.backbone} on {report.crops:,} crops, for {report.steps:,} steps."]
    if scores := report.held_out:
        lines.append(
            f"On {scores.crops:,} crops held out: {scores.category_accuracy:.0%} of categories "
            f"right (always the commonest: {scores.commonest_category_accuracy:.0%}), and a mean "
            f"error of {scores.error:.1f} years "
            f"(always the median: {scores.median_year_error:.1f})."
        )
    lines.append(f"To use it: tdir index PHOTOS --archive NEW --encoder {folder}")
    emit({"folder": str(folder), **asdict(report)}, "\n".join(lines), as_json)
