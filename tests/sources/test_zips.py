import stat
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdir_core.sources import zips
from tdir_core.sources.zips import UnusableZip, place_inside, unzip


def zipped(path, members, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", compression) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return path


def files_under(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.suffix != ".zip"
    }


def test_nothing_is_written_outside_the_folder_and_the_rest_is_unpacked(tmp_path):
    link = zipfile.ZipInfo("link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    outside = ["../up.jpg", "a/../../up.jpg", "..\\up.jpg", str(tmp_path / "up.jpg"), "C:\\up.jpg"]
    members = {**dict.fromkeys(outside, "x"), link: "..", "box\\Liège.jpg": "good", "empty/": ""}
    skipped = unzip(zipped(tmp_path / "in.zip", members), tmp_path / "to" / "here", "box.zip")
    assert files_under(tmp_path) == {"to/here/box/Liège.jpg": b"good"}
    assert ["outside" in each.reason for each in skipped] == [True] * 5 + [False]
    assert skipped[-1].file == "box.zip/link"


@given(st.lists(st.sampled_from(["..", ".", "/", "\\", "a", " ", ":", "C", "\0", "NUL"])))
def test_any_name_stays_inside_on_windows_too(tmp_path_factory, pieces):
    folder = tmp_path_factory.getbasetemp()
    if place := place_inside(folder, "".join(pieces)):
        assert folder in place.resolve().parents
        for part in place.relative_to(folder).parts:
            assert part != "NUL" and part[-1] not in ". " and not set(part) & set(":\\\0")


def test_a_damaged_or_repeated_member_costs_only_itself(tmp_path):
    members = {"a.jpg": "first", "./a.jpg": "second", "b.jpg": "spoilt", "a.jpg/c.jpg": "c"}
    file = zipped(tmp_path / "in.zip", members)
    file.write_bytes(file.read_bytes().replace(b"spoilt", b"SPOILT"))
    reasons = [each.reason for each in unzip(file, tmp_path / "to", "box.zip")]
    assert files_under(tmp_path) == {"to/a.jpg": b"first"}
    assert reasons[:2] == ["another file has the same name", "it is damaged in the ZIP"]
    assert reasons[2].startswith("it cannot be unpacked")


def test_utf8_names_that_do_not_say_so(tmp_path):
    file = zipped(tmp_path / "in.zip", {"Li##ge.jpg": "x"})
    file.write_bytes(file.read_bytes().replace(b"##", "è".encode()))
    unzip(file, tmp_path / "to", "box.zip")
    assert files_under(tmp_path) == {"to/Liège.jpg": b"x"}


@pytest.mark.parametrize(
    ("limit", "value", "said"),
    [
        ("MAX_FILES", 1, "more than 1 files"),
        ("MAX_BYTES", 1000, "GB, the limit"),
        ("_ANY_RATIO_UP_TO", 0, "200 times its size"),
        ("SPARE_BYTES", 10**18, "no room"),
    ],
)
def test_past_a_limit_nothing_is_unpacked(tmp_path, monkeypatch, limit, value, said):
    monkeypatch.setattr(zips, limit, value)
    file = zipped(tmp_path / "in.zip", {"a": bytes(10**6), "b": "x"}, zipfile.ZIP_DEFLATED)
    with pytest.raises(UnusableZip, match=f"box.zip .*{said}"):
        unzip(file, tmp_path / "to", "box.zip")
    assert not files_under(tmp_path)


def test_what_is_no_zip(tmp_path):
    (tmp_path / "in.zip").write_text("PK, but no more")
    with pytest.raises(UnusableZip, match=r"box\.zip is not a ZIP"):
        unzip(tmp_path / "in.zip", tmp_path / "to", "box.zip")
