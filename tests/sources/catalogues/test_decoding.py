import pytest

from tdir_core.sources.catalogues import UnreadableCatalogue

WESTERN = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


@pytest.mark.parametrize(
    ("title", "encoding"),
    [
        *[("Café “Müller” – Åre, à l’été, 5 €", encoding) for encoding in WESTERN],
        ("Zoë", "cp1252"),
        ("Straße für Fußgänger in Köln", "mac_roman"),
        ("Straße für Fußgänger in Köln", "cp850"),
        ("Вид на старую площадь и собор со стороны реки, зимой после войны", "cp1251"),
    ],
)
def test_the_encoding_is_found(read, title, encoding):
    assert read(f"file;title\na.jpg;{title}\n".encode(encoding)).rows[0].title == title


def test_a_row_pasted_from_an_older_file(read):
    rows = read("file,title\na.jpg,Café\n".encode() + "b.jpg,Müller\n".encode("cp1252")).rows
    assert [row.title for row in rows] == ["Café", "Müller"]


def test_a_picture_is_no_catalogue(read):
    with pytest.raises(UnreadableCatalogue, match=r"catalogue\.csv: it is not text"):
        read(b"\x89PNG" + bytes(range(256)) * 4)
