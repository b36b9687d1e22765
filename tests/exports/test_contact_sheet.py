from html.parser import HTMLParser

import pytest

from tdir_app.exports import ExportError, contact_sheet, export


class Sheet(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def test_it_holds_its_pictures_and_markup_stays_text(archive, tmp_path, nasty):
    asked = {"title": "<i>Show", "with_restricted": True}
    sheet = Sheet(export(archive, archive.photographs(), tmp_path / "out.html", **asked))
    outside = [link for link in sheet.links if not link.startswith("data:image/jpeg;base64,/9j/")]
    assert sheet.tags.count("img") == 6
    assert outside == ["https://example.org/record 4"]
    assert not {"script", "b", "i"} & set(sheet.tags)
    assert {nasty, "<i>Show", "accepted estimate 1944–1956", "Restricted"} <= set(sheet.texts)


def test_too_many_photographs_are_refused(archive, tmp_path, monkeypatch):
    monkeypatch.setattr(contact_sheet, "MAX_PHOTOGRAPHS", 4)
    with pytest.raises(ExportError, match="at most 4 photographs"):
        export(archive, archive.photographs(), tmp_path / "out.html")


def test_a_restricted_photograph_is_left_out_unless_it_is_asked_for(archive, tmp_path):
    sheet = Sheet(export(archive, archive.photographs(), tmp_path / "out.html"))
    assert sheet.tags.count("img") == 5
    assert "Secret" not in sheet.texts
