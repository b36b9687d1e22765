"""On macOS, FAISS and torch crash if they share a process. There, FAISS gets one of its own."""

import sys
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, cast

from tdir_core.archive.vector_index import codes
from tdir_core.arrays import Floats

APART = sys.platform == "darwin"


def write_codes(path: Path, features: Floats) -> None:
    if not APART:
        return codes.write_codes(path, features)
    with _new_worker() as worker:
        return worker.submit(codes.write_codes, path, features).result()


def open_codes(paths: tuple[Path, ...]) -> codes.Codes:
    return cast(codes.Codes, _RemoteCodes(paths)) if APART else codes.Codes(paths)


class _RemoteCodes:
    """Passes each call on to `Codes` in the worker."""

    def __init__(self, paths: tuple[Path, ...]) -> None:
        self._paths = paths

    def __getattr__(self, method: str) -> Any:
        return partial(self._call, method)

    def _call(self, *call: Any) -> Any:
        from loky import BrokenProcessPool

        try:
            return _searcher().submit(_answer, self._paths, *call).result()
        except BrokenProcessPool:
            _searcher.cache_clear()
            return _searcher().submit(_answer, self._paths, *call).result()


def _new_worker() -> Any:
    # Unlike multiprocessing, loky does not run the user's script again, with all that it imports.
    from loky import ProcessPoolExecutor

    return ProcessPoolExecutor(max_workers=1)


_searcher = cache(_new_worker)
_opened = lru_cache(8)(codes.Codes)


def _answer(paths: tuple[Path, ...], method: str, *arguments: Any) -> Any:
    return getattr(_opened(paths), method)(*arguments)
