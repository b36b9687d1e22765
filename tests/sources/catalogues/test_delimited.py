import pytest

from tdir_core.sources.catalogues import UnreadableCatalogue

WESTERN = ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")

TWO = [("a.jpg", "1937"), ("b.jpg", "1950/1959")]


@pytest.mark.parametrize(
    ("title", "encoding"),
    [
        *[("Café “Müller” – Åre, à l’été, 5 €", encoding) for encoding in WESTERN],
        ("Zoë", "cp1252"),
        ("£5, 3½ × 4¼ in, 20°", "cp1252"),
        ("Itâ\x80\x99s Ã¡ Ã± Ã§, as it was garbled long ago", "utf-8"),
    ],
)
def test_the_encoding_is_found(read, title, encoding):
    assert read(f"file;title\na.jpg;{title}\n".encode(encoding)).rows[0].title == title


@pytest.mark.parametrize(
    ("title", "encoding"),
    [
        ("Mill", "utf-16-le"),
        ("Straße für Fußgänger in Köln", "cp850"),
        ("Вид на старую площадь и собор со стороны реки, зимой после войны", "cp1251"),
    ],
)
def test_another_encoding_is_refused_with_the_remedy(read, title, encoding):
    with pytest.raises(UnreadableCatalogue, match=r"catalogue\.csv: .*save it as UTF-8"):
        read(f"file;title\na.jpg;{title}\n".encode(encoding))


def test_the_user_is_told_of_windows_1252_which_may_be_a_mistake(read):
    [problem] = read("file,title,date\na.jpg,Köln,1937\n".encode("mac_roman")).problems
    assert "read as Windows-1252" in problem.message and "save it as UTF-8" in problem.message


@pytest.mark.parametrize(
    ("encoding", "separator", "expected"),
    [
        ("utf-8", ",", ("UTF-8", False)),
        ("utf-8-sig", "|", ("UTF-8", True)),
        ("utf-16", "\t", ("UTF-16", True)),
        ("cp1252", ";", ("Windows-1252", False)),
    ],
)
def test_the_catalogue_says_how_it_was_saved(read, encoding, separator, expected):
    catalogue = read("file,title\na.jpg,Café\n".replace(",", separator).encode(encoding))
    assert catalogue.separator == separator
    assert (catalogue.encoding, catalogue.byte_order_mark) == expected


def test_a_picture_is_no_catalogue(read):
    with pytest.raises(UnreadableCatalogue, match=r"catalogue\.csv: it is not text"):
        read(b"\x89PNG" + bytes(range(256)) * 4)


@pytest.mark.parametrize(
    "text",
    [
        "file;title;date\r\na.jpg;One, two, three;1937\r\nb.jpg;Four, five, six;1950s\r\n",
        "file\tdate\ra.jpg\t1937\rb.jpg\t1950s",
        "file|date\na.jpg|1937\nb.jpg|1950s\n",
        "sep=;\nfile;date\na.jpg;1937\nb.jpg;1950s\n",
        'file, title, date\na.jpg, "One, two" , 1937\nb.jpg, Three, 1950s\n',
        'file,title,date\na.jpg,"A \\"big\\", old house",1937\nb.jpg,"One\n\ntwo",1950s\n',
        "Town archive, box 4\nDate:,2021-03-04\n\n,,\n FILE ,Date\n,\na.jpg,1937\n \nb.jpg,1950s\n",
        'file,title,date\na.jpg,"Smith, John\nJones, Mary",1937\nb.jpg,,1950s\n',
        "file,date\na.jpg,1937,\nb.jpg,1950s,\n",
        "file,date\na.jpg,1937\nfile,date\n# second box\nb.jpg,1950s\n",
        "Picture,,About\nfile,date,title\na.jpg,1937,x\nb.jpg,1950s,y\n",
    ],
)
def test_dialects_and_decoration(read, dated, text):
    assert dated(text) == TWO
    assert not read(text).problems


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ('x.jpg,"Never closed,1940', True),
        ('x.jpg,"The "Big" house",1940', True),
        ('x.jpg,"Never, ever closed,1940', False),
        ("x.jpg,An unquoted, comma,1940", False),
    ],
)
@pytest.mark.parametrize("last", ["Plain", '"Quoted, well"', 'A print of 12"'])
def test_a_malformed_row_costs_only_itself_and_is_named(read, dated, line, kept, last):
    text = f"file,title,date\na.jpg,First,1937\n{line}\nb.jpg,{last},1950s\n"
    assert dated(text) == [TWO[0], *[("x.jpg", "1940")] * kept, TWO[1]]
    [problem] = read(text).problems
    assert (problem.kind, problem.number, problem.loses_a_record) == ("row", 3, not kept)


def test_a_row_cut_short_is_kept_and_named(read):
    catalogue = read("file,title,date\n" + "a.jpg,First,1937\n" * 5 + "b.jpg,Sec")
    assert catalogue.rows[-1].title == "Sec"
    assert "Row 7: it has 2 cells for 3 columns" in str(catalogue.problems[0])
    assert not catalogue.problems[0].loses_a_record


def test_units_totals_and_footnotes_are_not_records(read, dated):
    text = "file,date,width\n,(year),cm\na.jpg,1937,3\nb.jpg,1950s,4\nTotal,,7\nMade in 2021.\n"
    assert dated(text) == TWO
    assert [problem.number for problem in read(text).problems] == [2, 5, 6]
    assert not any(problem.loses_a_record for problem in read(text).problems)


def test_without_a_header_the_first_row_is_a_record(dated):
    assert dated("a.jpg,Photo,1937\nb.jpg,Harbour,1950s\n") == TWO


def test_every_column_is_kept_even_unnamed_or_repeated(read):
    catalogue = read("file,note,note,,Unused\na.jpg,one,two,three,\n")
    assert catalogue.header == ("file", "note", "note (2)", "Column 4", "Unused")
    assert list(catalogue.rows[0].fields.values()) == ["a.jpg", "one", "two", "three"]
