import zipfile
from dataclasses import replace

import pytest

from tdir_app.exports import FORMATS, ExportError, export
from tdir_core.progress import Stopped
from tdir_core.sources.catalogues import read_catalogue
from tdir_core.sources.dates import YearRange

READABLE = [".csv", ".xlsx", ".json"]


def assert_same_dates(photographs, rows):
    for photograph, row in zip(photographs, rows, strict=True):
        years = YearRange(photograph.year_from, photograph.year_to, photograph.approximate)
        assert (row.file, row.restricted) == (photograph.file, photograph.restricted)
        assert row.estimate_accepted == (photograph.date_source == "accepted_estimate")
        if photograph.estimated:
            assert row.estimate == years
            assert row.years is None or not row.years.closed
        else:
            assert (row.years, row.estimate) == (years, None)


@pytest.mark.parametrize("extension", READABLE)
def test_what_is_exported_is_read_back_and_an_estimate_stays_one(archive, tmp_path, extension):
    photographs = archive.photographs()
    assert {each.date_source for each in photographs} == {
        *("catalogue", "archivist", "estimate", "accepted_estimate")
    }
    file = export(archive, photographs, tmp_path / f"out{extension}", with_restricted=True)
    catalogue = read_catalogue(file)
    assert not catalogue.problems
    assert_same_dates(photographs, catalogue.rows)
    for photograph, row in zip(photographs, catalogue.rows, strict=True):
        assert row.title == photograph.title
        assert photograph.fields.items() <= row.fields.items()


@pytest.mark.parametrize("extension", READABLE)
def test_each_photograph_alone_and_without_its_columns_is_read_back(archive, tmp_path, extension):
    for photograph in archive.photographs():
        bare = [replace(photograph, fields={})]
        file = export(archive, bare, tmp_path / f"out{extension}", with_restricted=True)
        rows = read_catalogue(file).rows
        assert_same_dates(bare, rows)
        assert rows[0].title == photograph.title


def test_a_column_that_the_archive_did_not_take_its_dates_from_does_not_win(archive, tmp_path):
    photographs = [replace(each, fields={"Date": "1988"}) for each in archive.photographs()]
    rows = read_catalogue(export(archive, photographs, tmp_path / "out.csv")).rows
    assert_same_dates(photographs, rows)


def test_a_date_entered_in_the_exported_file_wins(archive, tmp_path):
    path = export(archive, archive.photographs(), tmp_path / "out.csv")
    path.write_text(path.read_text("utf-8").replace("vor 1931", "1925"), "utf-8")
    row = next(row for row in read_catalogue(path).rows if row.file == "b/bounded.jpg")
    assert (row.years, row.estimate) == (YearRange(1925, 1925), None)


@pytest.mark.parametrize("extension", FORMATS)
def test_a_visitor_exports_nothing_private(archive, tmp_path, extension):
    visitor = archive.for_visitors(["Titel"])
    path = export(visitor, visitor.photographs(), tmp_path / f"out{extension}")
    content = path.read_bytes()
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as package:
            content = b"".join(name.encode() + package.read(name) for name in package.namelist())
    assert b"exact" in content
    for private in (b"Vermeulen", b"Donor", b"Unused", b"secret", b"Secret", b"a/exact"):
        assert private not in content


@pytest.mark.parametrize("extension", FORMATS)
def test_a_stopped_export_leaves_the_old_file(archive, tmp_path, extension):
    def stop(stage, done, total):
        if done:
            raise Stopped

    path = tmp_path / f"out{extension}"
    path.write_text("old")
    with pytest.raises(Stopped):
        export(archive, archive.photographs(), path, progress=stop)
    assert [each.read_text() for each in tmp_path.iterdir() if each.is_file()] == ["old"]


def test_refusals_name_the_cause(archive, tmp_path):
    photographs = archive.photographs()
    with pytest.raises(ExportError, match=r"out\.pdf.*\.xlsx"):
        export(archive, photographs, tmp_path / "out.pdf")
    with pytest.raises(ExportError, match="no photographs"):
        export(archive, [], tmp_path / "out.csv")
    (tmp_path / "file").touch()
    with pytest.raises(ExportError, match="Cannot write"):
        export(archive, photographs, tmp_path / "file" / "out.csv")
    (archive.store.folder / "c.csv").write_text("mine")
    with pytest.raises(ExportError, match="own catalogue"):
        export(archive, photographs, archive.store.folder / "c.csv")
