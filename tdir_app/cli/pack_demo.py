from pathlib import Path

import click

from tdir_app.cli._options import progress_bars


@click.command("pack-demo")
@click.option("--archive", type=click.Path(path_type=Path), required=True, metavar="DIR")
@click.option("--leave-out", multiple=True, metavar="COLLECTION", help="May be repeated.")
@click.option("--to", "target", type=click.Path(path_type=Path), required=True, metavar="DIR")
def command(archive: Path, leave_out: tuple[str, ...], target: Path) -> None:
    """For maintainers: make the prebuilt demo from an archive of pictures with addresses.

    A copy of the archive learns its own head and fits its map; the archive is not changed.

    \b
    Example:
      tdir pack-demo --archive build/photos-archive --leave-out notre-dame --to assets/demo
    """
    from tdir_core.archive.publishing.demo import make_demo

    with progress_bars() as progress:
        count = make_demo(archive, leave_out, target, progress)
    click.echo(f"Packed {count:,} photographs into {target}.")
