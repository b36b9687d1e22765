import json

import pytest
from click.testing import CliRunner

from tdir_app.cli import main
from tdir_core.sources.catalogues import read_catalogue


@pytest.fixture
def run(archive, tmp_path):
    start = ["export", "--archive", str(archive.store.folder), "--to", str(tmp_path / "out.csv")]
    return lambda *options: CliRunner().invoke(main, [*start, "--json", *options])


def exported(result):
    assert result.exit_code == 0, result.output
    return [row.file for row in read_catalogue(json.loads(result.stdout)["file"]).rows]


def test_the_archive_a_list_or_a_search(run):
    assert len(exported(run())) == 6
    assert exported(run("--list", "Show")) == ["a/circa.jpg", "a/exact.jpg"]
    assert exported(run("--year", "1937", "-k", "1")) == ["a/exact.jpg"]
    assert "b/bounded.jpg" in exported(run("--dates", "estimated"))
    assert "a/exact.jpg" not in exported(run("--dates", "estimated"))


def test_public_leaves_out_what_is_restricted(run):
    assert json.loads(run().stdout)["restricted"] == 1
    assert len(exported(run("--public"))) == 5


def test_an_unknown_list_names_those_that_exist(run):
    result = run("--list", "Shoe")
    assert result.exit_code == 1
    assert "Show" in result.stderr
