"""Runs of indexing that come to grief, each in a process of its own."""

import multiprocessing
import os
import signal
import sys
import threading

from tdir_core.archive.indexing import index
from tdir_core.archive.store.errors import ArchiveError
from tdir_core.vision import text

REFUSED = 3


def exit_code(mishap, *arguments):
    context = multiprocessing.get_context("forkserver")
    # Forked from one server, twenty runs pay for their imports once.
    context.set_forkserver_preload([__name__, "onnxruntime", "pytest"])
    process = context.Process(target=_child, args=(dict(os.environ), mishap, *arguments))
    process.start()
    process.join()
    return process.exitcode


def _child(environment, mishap, *arguments):
    os.environ.update(environment)
    text.read_text = lambda images, backs: [[] for _ in images]  # as in the tests' own process
    mishap(*arguments)


def killed(archive, photos, options, stage, left, delay):
    """Die `delay` seconds after `stage` has only `left` to go; a batch later, wait for it."""
    bomb = threading.Timer(delay, os.kill, (os.getpid(), signal.SIGKILL))

    def progress(name, done, total):
        if bomb.is_alive():
            bomb.join()
        if name == stage and total - done <= left:
            bomb.start()

    index(archive, photos, options, progress)


def out_of_room(archive, photos, options, most_bytes):
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    try:
        index(archive, photos, options)
    except ArchiveError:
        sys.exit(REFUSED)
