import pytest

from tdir_core.sources.catalogues import read_catalogue


@pytest.fixture
def read(tmp_path):
    """Writes a text or bytes to a file and reads it as a catalogue."""

    def read(content, name="catalogue.csv", **columns):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_catalogue(path, columns)

    return read


@pytest.fixture
def dated(read):
    """Each row as its file or address, and its years in EDTF."""

    def dated(*arguments, **columns):
        rows = read(*arguments, **columns).rows
        return [(row.file or row.address, row.years and row.years.edtf()) for row in rows]

    return dated
