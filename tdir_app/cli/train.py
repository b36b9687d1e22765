"""tdir train: make a head for other archives, such as the shipped one."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from tdir_app.cli._backbone import backbone_options, train_and_report, wants_backbone
from tdir_app.cli._options import archive_option, device_option, emit, json_option, progress_bars


@click.command()
@click.argument("photos", required=False, type=click.Path(file_okay=False, path_type=Path))
@archive_option
@click.option(
    "--catalogue", metavar="FILE", help="The photographs' dates.  [default: PHOTOS/catalogue.csv]"
)
@click.option(
    "--to",
    type=click.Path(path_type=Path),
    help="What to write.  [default: head.safetensors, or with --backbone the folder backbone]",
)
@click.option("--objects/--no-objects", default=True, help="Find objects in PHOTOS, which is slow.")
@click.option(
    "--dates-from",
    multiple=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="A further archive, whose dates help to fit the years. May be repeated.",
)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@backbone_options
@device_option
@json_option
def command(
    photos: Path | None,
    archive: Path | None,
    catalogue: str | None,
    to: Path | None,
    objects: bool,
    dates_from: tuple[Path, ...],
    seed: int,
    device: str,
    as_json: bool,
    **backbone: Any,
) -> None:
    """Train a head that travels, from a folder of dated photographs or from an archive.

    PHOTOS is first indexed into --archive, or into one in the cache, so that a second run encodes
    nothing. To suit a head to one archive, use `tdir learn` instead.

    \b
    Examples:
      tdir train photos --to checkpoints/head.safetensors
      tdir train --archive my-archive --backbone convnext_base --to my-encoder
    """
    from tdir_core import Archive
    from tdir_core.archive.indexing.for_training import index_for_training
    from tdir_core.model import save_head

    to = to or Path("backbone" if backbone["backbone"] else "head.safetensors")
    end_to_end = wants_backbone(backbone, to)
    if to.is_file() if end_to_end else to.is_dir():
        raise click.UsageError(f"--to {to} must be a {'folder' if end_to_end else 'file'}.")
    if photos:
        with progress_bars() as progress:
            archive = index_for_training(photos, archive, catalogue, objects, device, progress)
    if end_to_end:
        train_and_report(archive, to, device, as_json, seed=seed, **backbone)
        return
    with progress_bars() as progress, ExitStack() as stack:
        opened, *others = (stack.enter_context(Archive.open(x)) for x in (archive, *dates_from))
        head = opened.training.train(seed, device, progress, others)
    save_head(head, to)
    record = head.trained_on
    emit(
        {"file": str(to), "head": head.name, "trained_on": record},
        f"Wrote {head.name} to {to}, trained on {record['photographs']:,} photographs and "
        f"{record['objects']:,} objects.",
        as_json,
    )
