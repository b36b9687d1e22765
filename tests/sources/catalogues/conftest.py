import pytest

from tdir_core.sources.catalogues import match_rows, read_catalogue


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


@pytest.fixture
def access(read):
    """Each row as "open", "closed", or the wordings that leave it unclear."""

    def access(*arguments, **columns):
        catalogue = read(*arguments, **columns)
        return [
            list(row.unclear) or ("closed" if row.restricted else "open") for row in catalogue.rows
        ]

    return access


@pytest.fixture
def hidden(read):
    """Of these files, those that visitors may not see, each with its wordings."""

    def hidden(content, files, *arguments, **columns):
        matching = match_rows(read(content, *arguments, **columns), files.split())
        assert not matching.doubtful.keys() & matching.rows_by_file.keys()
        rows = matching.rows_by_file.items()
        said = {file: row.unclear for file, row in rows if row.restricted} | matching.doubtful
        return {file: list(wordings) for file, wordings in said.items()}

    return hidden
