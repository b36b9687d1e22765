"""The process that `Map.refresh` starts. It reports in lines of JSON."""

import contextlib
import json
import sys

from tdir_core.archive.exploring.map_drawing import update_layout
from tdir_core.archive.store.database import Store
from tdir_core.errors import TdirError


def main(folder: str) -> None:
    channel = sys.stdout

    def report(**state: object) -> None:
        print(json.dumps(state), file=channel, flush=True)

    try:
        # Whatever a library prints must not be taken for a report.
        with contextlib.redirect_stdout(sys.stderr), Store(folder) as store:
            update_layout(
                store, lambda stage, done, total: report(stage=stage, done=done, total=total)
            )
    except TdirError as error:
        report(error=str(error))


if __name__ == "__main__":
    # Ctrl+C reaches this process too, and a server that was killed no longer listens.
    with contextlib.suppress(KeyboardInterrupt, BrokenPipeError):
        main(*sys.argv[1:])
