"""Features, compressed twice by FAISS: coarsely to scan them all, and finely to score a few.

Only this file touches FAISS. On macOS it crashes if it shares a process with torch, so there it
gets one of its own.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache, partial
from importlib import import_module
from pathlib import Path
from statistics import NormalDist
from typing import Any, cast
from weakref import WeakValueDictionary

import numpy as np

from tdir_core.arrays import Floats, Ints, Mask, unit
from tdir_core.vision.devices import usable_cores

_MOST_CELLS = 256
_ENTRIES_A_CELL = 200
_TRAINING_ENTRIES = 8192
_TRAINING_ROUNDS = 6
_BATCH = 4096
_LEAST_PROBED = 0.2
_CAUTION = 2.0  # standard deviations
_DECODED_AT_ONCE = 64  # as floats, this many stay in the processor's cache

APART = sys.platform == "darwin"


def _faiss() -> Any:
    """Imported late, and untyped: its stubs lack half of what is used here."""
    return import_module("faiss")


def _write_codes(path: Path, features: Floats) -> None:
    """Index features [n, d]: one bit a dimension to scan, one byte a dimension to score."""
    faiss = _faiss()
    size, dimensions = features.shape
    cells = int(np.clip(size // _ENTRIES_A_CELL, 1, _MOST_CELLS))
    width = next(width for width in (4, 3, 2, 1) if dimensions % width == 0)
    recipe = f"IVF{cells},PQ{dimensions // width}x4fsr,Refine(SQ8)"
    index = faiss.index_factory(dimensions, recipe, faiss.METRIC_INNER_PRODUCT)
    coarse = faiss.downcast_index(index.base_index)
    for clustering in (coarse.cp, coarse.pq.cp):
        clustering.niter, clustering.min_points_per_centroid = _TRAINING_ROUNDS, 1
    coarse.pq.cp.max_points_per_centroid = 64
    index.train(features[np.random.default_rng(0).permutation(size)[:_TRAINING_ENTRIES]])
    for start in range(0, size, _BATCH):
        index.add(features[start : start + _BATCH])
    # Python opens the file, because FAISS cannot spell every Windows path.
    with path.open("wb") as file:
        faiss.write_index(index, faiss.PyCallbackIOWriter(file.write))


class Codes:
    """Several files as one index, whose rows run on from each file into the next."""

    def __init__(self, paths: tuple[Path, ...]) -> None:
        with ThreadPoolExecutor(usable_cores()) as pool:
            self._files = list(pool.map(lambda path: _mapped.get(path) or _File(path), paths))
        _mapped.update(zip(paths, self._files, strict=True))
        self._starts = np.cumsum([0, *(len(file.cells) for file in self._files)])

    def inner_products(self, rows: Ints, directions: Floats) -> Floats:
        """[rows, m], all but exact, for rising `rows` and `directions` [d, m]."""
        parts = zip(self._files, self._split(rows), strict=True)
        return np.concatenate([file.inner_products(part, directions) for file, part in parts])

    def scan(
        self, direction: Floats, allowed: Mask, sample: Ints, population: int, share: float
    ) -> tuple[Ints, Floats]:
        """Allowed rows that reach far in `direction`, and roughly how far.

        Far is as far as the best `share` of a `population` of rows, of which `sample` is given.
        """
        reach = self.inner_products(sample, direction[:, None])[:, 0]
        least = float(np.quantile(reach, 1 - share)) - 1e-3  # or copies could all just miss it
        cell_reach = [file.centroids @ direction for file in self._files]
        parts = zip(self._files, cell_reach, self._split(sample), strict=True)
        foretold = np.concatenate([cells[file.cells[part]] for file, cells, part in parts])
        least_cell = np.quantile(
            foretold, 1 - _to_probe(foretold, reach, population), method="lower"
        )
        rows, products = [], []
        for file, cells, start in zip(self._files, cell_reach, self._starts, strict=False):
            found = file.scan(
                direction, allowed[start:][: len(file.cells)], cells, least_cell, least
            )
            rows.append(found[0] + start)
            products.append(found[1])
        return np.concatenate(rows), np.concatenate(products)

    def _split(self, rows: Ints) -> list[Ints]:
        parts = np.split(rows, rows.searchsorted(self._starts[1:-1]))
        return [part - start for part, start in zip(parts, self._starts, strict=False)]


def _to_probe(foretold: Floats, reach: Floats, population: int) -> float:
    """The share of a population whose cells must be probed to meet its ten best.

    It is small where a row's cell foretells its reach, as for "a ship", and nears 1 where it does
    not. The two are taken to be jointly normal, with the correlation that the sample shows.
    """
    correlation = float(
        np.clip(unit(foretold - foretold.mean()) @ unit(reach - reach.mean()), 0, 1)
    )
    normal = NormalDist()
    tenth_best = normal.inv_cdf(1 - 10 / max(population, 20))
    its_cell = correlation * tenth_best - _CAUTION * (1 - correlation**2) ** 0.5
    return max(1 - normal.cdf(its_cell), _LEAST_PROBED)


class _File:
    """The fine codes, seven eighths of the file, stay on disk; FAISS copies the coarse ones."""

    def __init__(self, path: Path) -> None:
        faiss = _faiss()
        self._bytes = np.memmap(path, np.uint8, "r")
        reader = faiss.ZeroCopyIOReader(faiss.swig_ptr(self._bytes), self._bytes.size)
        self._index = faiss.read_index(reader)
        self._coarse = coarse = faiss.downcast_index(self._index.base_index)
        fine = faiss.downcast_index(self._index.refine_index)
        self._codes = faiss.rev_swig_ptr(fine.codes.data(), fine.codes.size()).reshape(-1, fine.d)
        low, span = faiss.vector_to_array(fine.sq.trained).reshape(2, -1)
        self._zero, self._step = low + span / 510, span / 255
        self.centroids: Floats = coarse.quantizer.reconstruct_n(0, coarse.nlist)
        self.cells = np.zeros(coarse.ntotal, np.int16)
        for cell in range(coarse.nlist):
            if size := coarse.invlists.list_size(cell):
                self.cells[faiss.rev_swig_ptr(coarse.invlists.get_ids(cell), size)] = cell

    def inner_products(self, rows: Ints, directions: Floats) -> Floats:
        """Decoding is linear, so it is done to the directions; FAISS takes four times as long."""
        scaled = self._step[:, None] * directions
        products = np.empty((len(rows), directions.shape[1]), np.float32)
        for start in range(0, len(rows), _DECODED_AT_ONCE):
            part = slice(start, start + _DECODED_AT_ONCE)
            products[part] = self._codes.take(rows[part], axis=0).astype(np.float32) @ scaled
        return products + self._zero @ directions

    def scan(
        self, direction: Floats, allowed: Mask, cell_reach: Floats, least_cell: float, least: float
    ) -> tuple[Ints, Floats]:
        faiss = _faiss()
        # A range search finds nothing if its threshold lies far below every probed cell: its
        # 16-bit sums wrap around. So a cell below it is probed too, or else the best are taken.
        probes = max((cell_reach >= least_cell).sum(), (cell_reach >= least).sum() + 1)
        selector = faiss.IDSelectorBitmap(np.packbits(allowed, bitorder="little"))
        settings = faiss.SearchParametersIVF(nprobe=int(probes), sel=selector)
        threads = faiss.omp_get_max_threads()
        faiss.omp_set_num_threads(1)  # one query is one thread's work; the others would only spin
        try:
            if probes > len(cell_reach):
                products, rows = self._coarse.search(direction[None], _BATCH, params=settings)
            else:
                _, products, rows = self._coarse.range_search(
                    direction[None], least, params=settings
                )
        finally:
            faiss.omp_set_num_threads(threads)
        return rows[rows >= 0], products[rows >= 0]


_mapped: WeakValueDictionary[Path, _File] = WeakValueDictionary()


def write_codes(path: Path, features: Floats) -> None:
    if not APART:
        return _write_codes(path, features)
    with _new_worker() as worker:
        return worker.submit(_write_codes, path, features).result()


def open_codes(paths: tuple[Path, ...]) -> Codes:
    return cast(Codes, _RemoteCodes(paths)) if APART else Codes(paths)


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
_opened = lru_cache(8)(Codes)


def _answer(paths: tuple[Path, ...], method: str, *arguments: Any) -> Any:
    return getattr(_opened(paths), method)(*arguments)
