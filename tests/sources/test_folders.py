import os
import sys
import unicodedata

import pytest

from tdir_core.sources.folders import FoundFile, Skipped, readable_name, walk_pictures


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(b"\xff\xd8\xff")


def paths(root, **options):
    return [item.path for item in walk_pictures(root, **options) if isinstance(item, FoundFile)]


def reasons(root):
    return {item.file: item.reason for item in walk_pictures(root) if isinstance(item, Skipped)}


def test_litter_is_ignored_and_the_order_is_fixed(tmp_path):
    make(tmp_path, "b/1.TIF", "a/1.TIF", "z #1 100%.JPG", "._z.JPG", ".DS_Store", "Thumbs.db")
    make(tmp_path, "@eaDir/z.JPG/thumb.jpg", "__MACOSX/a/1.TIF", "catalogue.csv")
    assert paths(tmp_path) == ["z #1 100%.JPG", "a/1.TIF", "b/1.TIF"]
    assert reasons(tmp_path) == {}


def test_a_name_without_an_extension_is_judged_by_content(tmp_path):
    make(tmp_path, "1987.12.3", "Harbour")
    (tmp_path / "README").write_text("Scans from the harbour")
    assert paths(tmp_path) == ["1987.12.3", "Harbour"]


def test_raw_files_are_reported(tmp_path):
    make(tmp_path, "negative.NEF")
    assert "export" in reasons(tmp_path)["negative.NEF"]


def test_a_marked_subfolder_is_left_out(tmp_path):
    make(tmp_path, "a.jpg", "archive/marker.db", "archive/thumbnails/1.jpg")
    assert paths(tmp_path, stop_at="marker.db") == ["a.jpg"]


def test_sidecars_are_found_under_both_conventions(tmp_path):
    make(tmp_path, "a.jpg", "a.XMP", "b.jpg", "b.jpg.xmp", "c.jpg")
    assert [found.sidecar for found in walk_pictures(tmp_path)] == ["a.XMP", "b.jpg.xmp", None]


@pytest.mark.skipif(os.name == "nt", reason="links need privileges on Windows")
def test_links_are_followed_and_loops_and_dead_ends_reported(tmp_path):
    make(tmp_path, "photos/real/a.jpg", "elsewhere/b.jpg")
    root = tmp_path / "photos"
    (root / "alias").symlink_to(root / "real")
    (root / "more").symlink_to(tmp_path / "elsewhere")
    (root / "real/loop").symlink_to(root)
    (root / "real/up").symlink_to(tmp_path)
    (root / "dead.jpg").symlink_to(root / "nothing")
    (root / "self.jpg").symlink_to(root / "self.jpg")
    assert paths(root) == ["real/a.jpg", "more/b.jpg"]
    assert set(reasons(root)) == {"alias", "real/loop", "real/up", "dead.jpg", "self.jpg"}
    assert reasons(root)["dead.jpg"] == "this link leads nowhere"


def test_readable_names_compose_accents():
    assert readable_name(unicodedata.normalize("NFD", "Café/Кремль й.jpg")) == "Café/Кремль й.jpg"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
def test_a_name_that_is_not_utf8(tmp_path):
    make(tmp_path, os.fsdecode("Köln/".encode() + b"M\xfcller.jpg"))
    (path,) = paths(tmp_path)
    assert (tmp_path / path).exists()
    assert readable_name(path) == "Köln/Müller.jpg"
