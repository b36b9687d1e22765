import json

import pytest

from tests.sources.catalogues.test_spreadsheets import xlsx
from tests.sources.catalogues.test_standards import marc

HEADER = "file,title,date,Restricted,notes\n"
GOOD = "".join(f"{n}.jpg,Mill,1920,no,\n" for n in range(1, 9))
FILES = "1.jpg x.jpg stray.jpg"


def unreadable(line):
    return [f"A row that cannot be read: {line}"]


@pytest.mark.parametrize(
    "line",
    [
        "x.jpg,Ward 3, patients,1941,yes,torn",
        "x.jpg,Ward 3, patients,,yes,",  # fits but for an empty cell at its end
        'x.jpg,"Ward 3, patients,1941,yes,',
        'x.jpg,"Ward 3" ,1941,yes',
        "x.jpg,Ward 3 1941,yes,",
        "x.jpg,Ward",
    ],
)
def test_a_malformed_row_hides_its_file(hidden, line):
    for text in (f"{HEADER}{GOOD}{line}\n", f"{HEADER}{line}\n{GOOD}"):
        assert hidden(text, FILES) == {"x.jpg": unreadable(line)}
        assert hidden(text, FILES, restricted="") == {}
        assert hidden(text.replace("Restricted", "Mounted"), FILES) == {}


def test_the_wording_of_a_long_row_is_short_and_yet_its_own(hidden):
    lines = [f"x.jpg,{'Long ' * 80}, patients,1941,{answer},torn\n" for answer in ("yes", "no")]
    [one], [other] = (hidden(HEADER + GOOD + each, FILES)["x.jpg"] for each in lines)
    assert one != other and len(one) < 200 and "x.jpg" in one


def test_rows_that_are_uneven_to_no_effect_hide_nothing(hidden):
    assert hidden(f"{HEADER}{GOOD}x.jpg,Weir,1941,no\n", FILES) == {}
    assert hidden(f"{HEADER}{GOOD}x.jpg,Weir,1941,no,,\n", FILES) == {}
    ragged = f"{HEADER}1.jpg,Mill\nx.jpg,Weir,1941\ny.jpg,Ward,1941,yes,torn\n"
    assert hidden(ragged, FILES) == {}


def test_a_row_whose_cells_spilled_into_a_column_with_no_name(hidden):
    text = "file,title,date,Restricted,\n1.jpg,Mill,1920,no,\nx.jpg,Ward 3,patients,,yes\n"
    assert hidden(text, FILES) == {"x.jpg": unreadable("x.jpg, Ward 3, patients, yes")}


def test_two_stray_quotes_that_make_one_row_of_two(hidden):
    lines = '1.jpg,"Ward,1941,yes\nx.jpg,A print of 12",1950,no,\n'
    assert hidden(HEADER + "2.jpg,Mill,1920,no,\n" * 8 + lines, FILES).keys() == {"1.jpg", "x.jpg"}


def test_beside_a_column_of_rights_only_what_speaks_of_closure_hides(hidden):
    text = "file,title,rights\n" + "1.jpg,Mill,CC BY\n" * 8 + "x.jpg,Ward 3, patients,"
    assert hidden(text + "CC BY\n", FILES) == {}
    assert hidden(text + "No access\n", FILES).keys() == {"x.jpg"}


def test_a_lost_row_hides_what_it_names_or_else_all_that_have_no_row(hidden):
    text = HEADER + GOOD + "{},Ward 3, patients,1941,yes,torn\n"
    assert hidden(text.format("1.jpg"), FILES).keys() == {"1.jpg"}
    assert hidden(text.format("x"), FILES).keys() == {"x.jpg"}
    assert hidden(text.format("gone.jpg"), FILES) == {}
    assert hidden(text.format(""), FILES).keys() == {"x.jpg", "stray.jpg"}
    assert hidden(text.format("Vos,A.jpg"), "Vos,A.jpg A.jpg").keys() == {"Vos,A.jpg"}
    boxes = text.format("0001.jpg") + "a/0001.jpg,Mill,1920,no,\n"
    assert hidden(boxes, "a/0001.jpg b/0001.jpg").keys() == {"b/0001.jpg"}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Total,x.jpg,yes", {"x.jpg"}),
        ("Total,,3", set()),
        ("#12,x.jpg,Ward 3,yes", {"x.jpg"}),
        ("# made in 2021", set()),
    ],
)
def test_a_row_that_is_taken_for_a_total_or_a_comment(hidden, line, expected):
    text = "title,file,Restricted\n" + "Mill,1.jpg,no\n" * 8 + line
    assert hidden(text, FILES).keys() == expected


def test_a_footnote_on_access(hidden):
    line = "* 1.jpg is closed until 2160"
    assert hidden(HEADER + GOOD + line, FILES) == {"1.jpg": [f"A row that was left out: {line}"]}
    assert hidden(HEADER + GOOD + "Made in 2021.", FILES) == {}


def test_broken_json_lines(hidden):
    good = "".join(json.dumps({"file": f"{n}.jpg", "date": 1920}) + "\n" for n in range(1, 4))
    line = '{"file": "x.jpg", "title": "A 12" print", "restricted": true}'
    assert hidden(good + line, FILES) == {"x.jpg": unreadable(line)}
    assert hidden(good + line.replace("restricted", "mounted"), FILES) == {}


def test_broken_marc(hidden):
    good, closed = (marc(f856=f"40$f{name}.jpg").as_marc() for name in "1x")
    [(file, [wording])] = hidden(good + closed[:12] + b"junk" + closed[16:], FILES).items()
    assert file == "x.jpg" and "Café" in wording and wording.isprintable()
    assert hidden(good + b"00040junk\x1d", FILES).keys() == {"x.jpg", "stray.jpg"}


def test_a_restriction_on_another_sheet(hidden):
    main = [["file", "id", "title", "date"], *([f"{n}.jpg", f"P{n}", "Mill", 1920] for n in "123")]
    other = [["id", "Access"], ["P1", "Closed"], ["P2", "Open"], ["x", "Ask us"]]
    files = "1.jpg 2.jpg 3.jpg x.jpg stray.jpg"
    assert hidden(xlsx(Photos=main, More=other), files) == {
        "1.jpg": ["The sheet “More” lists it with Access: Closed"],
        "x.jpg": ["The sheet “More” lists it with Access: Ask us"],
    }
    assert hidden(xlsx(Photos=main, More=other), files, restricted="") == {}
    named = xlsx(Photos=main[:3], Restricted=[main[0], main[3]])
    assert hidden(named, files) == {"3.jpg": ["The sheet “Restricted” lists it"]}
    assert hidden(xlsx(Photos=main, Key=[["Access"], ["Open"], ["Closed"]]), files) == {}
