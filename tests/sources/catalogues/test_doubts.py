import pytest

from tests.sources.catalogues.test_standards import ead, part


def table(closed, open_=""):
    rows = [f"{name},yes" for name in closed.split()] + [f"{name},no" for name in open_.split()]
    return "\n".join(["file,Restricted", *rows])


def test_a_restricted_name_that_could_be_several_files_hides_them_all(hidden):
    wordings = ["A restricted row names 0001.jpg, which could be several files"]
    files = "box1/0001.jpg box2/0001.jpg box2/0002.jpg"
    expected = {"box1/0001.jpg": wordings, "box2/0001.jpg": wordings}
    assert hidden(table("0001.jpg 0001.jpg"), files) == expected
    assert hidden(table("", "0001.jpg"), files) == {}
    assert hidden(table("0001.jpg"), files, restricted="") == {}


@pytest.mark.parametrize(
    ("closed", "open_", "files", "expected"),
    [
        ("x/a.jpg", "y/a.jpg", "a.jpg", "a.jpg"),
        ("A-1", "a_01", "A1.jpg", "A1.jpg"),
        ("1.jpg", "x/1.jpg", "x/1.jpg y/1.jpg z/1.tif", "y/1.jpg z/1.tif"),
        ("a.tif", "a.jpg", "a.jpg", ""),
        ("x/1.jpg", "", "x/1.jpg y/1.jpg y/1_back.jpg", "x/1.jpg"),
        ("x/1.jpg", "", "x/2.jpg y/1.jpg", ""),
        ("x/1.jpg", "", "m/x/1.jpg w/x/1.jpg w/y/1.jpg", "m/x/1.jpg w/x/1.jpg"),
        ("Album-7", "", "Album_7/p1.jpg Album_8/p1.jpg", "Album_7/p1.jpg"),
    ],
)
def test_only_files_with_no_certain_row_are_in_doubt(hidden, closed, open_, files, expected):
    assert hidden(table(closed, open_), files).keys() == set(expected.split())


def test_the_scans_of_a_restricted_record_that_joined_no_row(hidden):
    scans = "tif/A12.tif web/A12.jpg backs/A12_back.tif tif/A12_2.tif web/A12_thumb.jpg"
    found = hidden(table("tif/A12.tif", "A12_3.tif"), f"{scans} tif/A12_3.tif tif/A120.tif")
    assert found.keys() == set(scans.split())
    assert found["web/A12.jpg"] == [
        "A restricted row names tif/A12.tif, of which this may be a scan"
    ]


def test_the_further_scans_of_an_unclear_record_go_with_its_answer(hidden):
    found = hidden("file,Access\na1.jpg,Ask us\n", "a1.jpg a1_2.jpg")
    assert found == {"a1.jpg": ["Ask us"], "a1_2.jpg": ["Ask us"]}


def test_scans_that_a_record_names_outside_its_file_column(hidden):
    text = "file,detail,Restricted\na.jpg,see also b.jpg,yes\nc.jpg,,no\nd.jpg,,no\n"
    assert hidden(text, "a.jpg b.jpg c.jpg e.jpg").keys() == {"a.jpg", "b.jpg"}
    links = "".join(f'<dao href="https://a.test/{name}.jpg"/>' for name in "ab")
    finding_aid = ead(part(links, tag='c audience="internal"'))
    assert hidden(finding_aid, "a.jpg b.jpg c.jpg").keys() == {"a.jpg", "b.jpg"}


def test_an_id_that_only_counts_the_rows_names_no_file(hidden):
    assert hidden("id,file,Restricted\n1,a.jpg,yes\n", "a.jpg 0001.jpg").keys() == {"a.jpg"}


def test_a_repeated_row_hands_on_its_wording(hidden):
    assert hidden("file,Access\na.jpg,Open\na.jpg,Ask us\n", "a.jpg") == {"a.jpg": ["Ask us"]}
