import pytest

from tests.archives import make_archive
from tests.scans import put

CATALOGUE = """\
Scan;Caption;Date;Printed
a.jpg;<b>Quay</b>;ca. 1931;1990
b.jpg;Tram;Easter, wet;1991
@gone.jpg;Lost;1950;1992
"""


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("TDIR_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture(scope="module")
def first_archive(tmp_path_factory):
    return make_archive(tmp_path_factory.mktemp("first"))


@pytest.fixture
def box(tmp_path):
    files = {"a.jpg": 1, "b.jpg": 2, "=SUM(A1).jpg": "no picture", "inventory.csv": CATALOGUE}
    return put(tmp_path / "Box 12", files)
