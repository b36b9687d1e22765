"""The `tdir` command. Each module here defines one subcommand, named after the file."""

import importlib
import io
import logging
import os
import pkgutil
import sqlite3
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from tdir_app import __version__
from tdir_core.errors import TdirError


class _Commands(click.Group):
    """Imports only the command that was asked for, so that the quick ones start quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name.replace("_", "-") for name in modules if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = importlib.import_module(f"{__name__}.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except TdirError as error:
            raise click.ClickException(str(error)) from error
        except FileNotFoundError as error:
            if "No usable temporary directory" not in str(error):
                raise
            raise click.ClickException(
                "There is no room for temporary files. Make some, or set TMPDIR to another disk."
            ) from error
        except (sqlite3.DatabaseError, ValueError, TypeError, LookupError) as error:
            raise click.ClickException(_explained(error, ctx.meta.get("tdir.archive"))) from error


def _explained(error: Exception, folder: Path | None) -> str:
    """A garbled value can fail in any way. A fault of TDIR's own is raised again."""
    from tdir_core.archive.store.errors import damaged, database_trouble
    from tdir_core.archive.upkeep.backups import Backups

    if isinstance(error, sqlite3.DatabaseError):
        return str(database_trouble(error, folder or "the archive"))
    with suppress(TdirError):
        if folder and Backups(folder.expanduser()).find_damage():
            return str(damaged(folder))
    raise error


@click.group("tdir", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Search a photograph archive by what is in it and when it is from.

    \b
    Example:
      tdir index ~/scans --archive ~/my-archive --catalogue catalogue.xlsx
      tdir serve --archive ~/my-archive
    """
    for stream in (sys.stdout, sys.stderr):
        # A Windows console or pipe cannot spell every file name.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        tempfile.gettempdir()
    except FileNotFoundError:  # the disk is full, and Gradio and PyTorch each make a folder there
        if os.access("/dev/shm", os.W_OK):  # Linux's disk in memory
            tempfile.tempdir = os.environ["TMPDIR"] = "/dev/shm"
    logging.basicConfig(format="%(message)s")
    for package in ("tdir_core", "tdir_app"):
        logging.getLogger(package).setLevel(logging.INFO)
