import sqlite3
import tempfile
from contextlib import closing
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
    from tdir_core.archive.dating import refresh_estimates
    from tdir_core.archive.demo import pack_demo
    from tdir_core.archive.layout import fit_layout
    from tdir_core.archive.learning import learn
    from tdir_core.archive.store import DATABASE, Store

    with tempfile.TemporaryDirectory() as scratch, progress_bars() as progress:
        with Store(archive) as source, closing(sqlite3.connect(Path(scratch, DATABASE))) as copy:
            source.db.backup(copy)
        with Store(scratch) as store:
            store.db.executemany(
                "DELETE FROM photographs WHERE id IN "
                "(SELECT photograph_id FROM records WHERE collection = ?)",
                [(name,) for name in leave_out],
            )
            refresh_estimates(store, progress=progress)
            learn(store, progress)
            fit_layout(store, progress)
            pack_demo(store, target)
            click.echo(f"Packed {store.count():,} photographs into {target}.")
