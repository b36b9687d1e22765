from dataclasses import replace

import pytest

from tdir_core.archive.indexing import IndexOptions, index
from tdir_core.progress import silent
from tdir_core.vision.encoder import EncoderId
from tests.loopback import server  # noqa: F401


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    from tests.archive.indexing import tiny

    folder = tmp_path_factory.mktemp("models").resolve()
    tiny.save_encoder(folder / "encoder")
    tiny.save_detector(folder / "detector")
    return folder


@pytest.fixture
def options(models, monkeypatch):
    monkeypatch.setenv("TDIR_CACHE", str(models / "cache"))
    monkeypatch.delenv("TDIR_RUNTIME", raising=False)
    encoder, detector = EncoderId(str(models / "encoder")), str(models / "detector")
    return IndexOptions(encoder=encoder, detector=detector, device="cpu", learn=False)


@pytest.fixture
def no_copies(monkeypatch):
    """For hundreds of scans: blotches have no corners, and comparing them takes most of a run."""
    monkeypatch.setattr("tdir_core.vision.local_features.same_picture", lambda *_: False)


@pytest.fixture
def archive(tmp_path):
    return tmp_path / "archive"


@pytest.fixture
def photos(tmp_path):
    return tmp_path / "photos"


@pytest.fixture
def run(archive, photos, options):
    """Index `photos` into `archive`, and check that the counts add up."""

    def run(source=photos, progress=silent, **changes):
        report = index(archive, source, replace(options, **changes), progress)
        assert report.found == report.indexed + report.unchanged + len(report.skipped)
        return report

    return run
