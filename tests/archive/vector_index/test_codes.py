import json
import subprocess
import sys

import numpy as np
import pytest

from tdir_core.archive.vector_index.codes import Codes, write_codes
from tdir_core.arrays import unit
from tests.indexed import found

AS_ON_MACOS = """
import json, os, sys
from tdir_core import Archive
from tdir_core.archive.vector_index import building, codes, update

codes.APART, building.INDEX_FROM, building.LEAST_SEGMENT = True, 1000, 100
archive = Archive.open(sys.argv[1])
os.remove(archive.store.folder / "vectors" / archive.store.get("vector_index")[-1]["codes"])
update(archive.store)
assert len(archive.cache.index.labels) == 6000
print(json.dumps([match.photograph.id for match in archive.search("car").matches]))
assert "faiss" not in sys.modules
"""


def codes_of(folder, *parts):
    paths = tuple(folder / f"{number}.faiss" for number in range(len(parts)))
    for path, features in zip(paths, parts, strict=True):
        write_codes(path, features)
    return Codes(paths)


def scattered(count, dimensions=32, seed=0):
    return unit(np.random.default_rng(seed).standard_normal((count, dimensions), np.float32))


@pytest.mark.parametrize("dimensions", [30, 32, 35])
def test_rows_run_on_from_file_to_file_at_any_width(tmp_path, dimensions):
    features = scattered(900, dimensions)
    codes, rows = codes_of(tmp_path, features[:500], features[500:]), np.arange(0, 900, 3)
    directions = features[[7, 700]].T
    np.testing.assert_allclose(
        codes.inner_products(rows, directions), features[rows] @ directions, atol=0.01
    )
    allowed = np.arange(900) % 2 == 0
    found, reach = codes.scan(features[700], allowed, rows, 900, 0.1)
    assert found[reach.argmax()] == 700
    assert allowed[found].all()


def test_a_file_of_near_copies_is_found_however_low_the_sample_reaches(tmp_path):
    others = scattered(500)
    direction = scattered(1, seed=1)[0]
    copies = unit(direction + 0.1 * scattered(1000, seed=2))
    codes = codes_of(tmp_path, others, copies)
    found, _ = codes.scan(direction, np.ones(1500, bool), np.arange(500), 500, 0.1)
    assert 500 + (copies @ direction).argmax() in found


def test_faiss_can_be_kept_out_of_the_process(large, pair):
    command = [sys.executable, "-c", AS_ON_MACOS, large.store.folder]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    assert json.loads(printed) == found(pair[1], what="car")
