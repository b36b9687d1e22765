"""The tab Held back, and what each answer there leaves a visitor to see."""

import shutil
from dataclasses import dataclass

import httpx
import pytest
from playwright.sync_api import Page, expect

from tdir_core import Archive
from tdir_core.archive.indexing import IndexOptions, index
from tdir_core.vision import derivatives
from tdir_core.vision.encoder import EncoderId
from tests.archive.indexing import tiny
from tests.page.test_accessibility import serious_faults
from tests.scans import put
from tests.scenes import scene
from tests.serving import serving
from tests.written import jpeg, paper

ASK, LAWYER = "Ask the <b>family</b>", "See the lawyer's note"
ROWS = f"""file,title,restricted
1.jpg,Quay,{ASK}
2.jpg,Mill,{ASK}
3.jpg,Lane,{LAWYER}
4.jpg,Informer,no
5.jpg,Sitting,no
6.jpg,Fair,no
"""
INFORMER, SITTING, FAIR = 4, 5, 6


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Five questions: two wordings, a changed file, a near miss and a back. One file is shown."""
    folder = tmp_path_factory.mktemp("held").resolve()
    archive, photos = folder / "archive", folder / "photos"
    encoder = EncoderId(str(tiny.save_encoder(folder / "encoder")))
    options = IndexOptions(
        catalogue=photos / "list.csv", encoder=encoder, objects=False, text=False, learn=False
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TDIR_CACHE", str(folder / "cache"))
        put(photos, {"list.csv": ROWS, **{f"{n}.jpg": jpeg(scene(n)) for n in range(1, 7)}})
        index(archive, photos, options)
        with Archive.open(archive) as opened:
            opened.learning.set_automatic(False)
            opened.review.decide("typed", [FAIR], by="Ada", date_text="1906")
            put(photos, {"6.jpg": jpeg(scene(9)), "loose/card.jpg": jpeg(paper("Aunt Ada"))})
            index(archive, photos, options)
            near = opened.thumbnail(SITTING)
            patch.setattr(
                derivatives,
                "find_derivatives",
                lambda sources, *_: [derivatives.Derivative(each, near, False) for each in sources],
            )
            opened.restrictions.set([INFORMER])
    return archive


@dataclass
class Editor:
    page: Page
    archive: Archive
    visitor: httpx.Client

    def press(self, name, beside, said):
        self.button(name, beside).click()
        self.hears(said)

    def button(self, name, beside):
        question = self.page.locator("#held-back-tab li", has_text=beside)
        return question.get_by_role("button", name=name, exact=True)

    def undo(self):
        self.page.locator("#held-back-tab").get_by_role("button", name="Undo").click()

    def hears(self, said):
        expect(self.page.locator("#held-back-tab .said")).to_have_text(said)

    def leaves(self, questions, shown):
        """So many to answer, here and in the masthead; and the files that visitors get."""
        expect(self.page.locator("#held-back-tab [data-question]")).to_have_count(questions)
        expect(self.page.locator("#masthead")).to_contain_text(f"{questions} questions on what")
        assert shown == {
            each.file
            for each in self.archive.photographs()
            if not each.missing and self.visitor.get(f"pictures/{each.id}/thumbnail").is_success
        }


@pytest.fixture
def editor(page, made, tmp_path):
    folder = shutil.copytree(made, tmp_path / "archive")
    with (
        serving(folder) as address,
        serving(folder, public=True) as public,
        httpx.Client(base_url=public, timeout=60) as visitor,
        Archive.open(folder) as archive,
    ):
        page.goto(f"{address}?tab=lists")
        page.get_by_role("button", name="5 questions on what is held back").click()
        editor = Editor(page, archive, visitor)
        editor.leaves(5, set())
        yield editor


def test_a_wording_is_called_open_or_closed_and_asked_again(editor, page):
    for _ in range(2):
        editor.press("Open to visitors", ASK, f"Called open: “{ASK}”.")
        editor.leaves(4, {"1.jpg", "2.jpg"})
        editor.undo()
        editor.hears("Undone.")
        editor.leaves(5, set())

    editor.press("Closed to visitors", LAWYER, f"Called closed: “{LAWYER}”.")
    editor.press("Open to visitors", ASK, f"Called open: “{ASK}”.")
    page.reload()
    editor.leaves(3, {"1.jpg", "2.jpg"})
    expect(page.locator(".answered li", has_text=LAWYER)).to_contain_text("Closed")
    assert not serious_faults(page, "held back")
    editor.press("Ask again", ASK, f"Hidden until answered: “{ASK}”.")
    editor.leaves(4, set())

    # The next question's button comes to lie under the pointer before the second click.
    editor.press("Ask again", LAWYER, f"Hidden until answered: “{LAWYER}”.")
    editor.press("Open to visitors", ASK, f"Called open: “{ASK}”.")
    page.mouse.down(click_count=2)
    assert page.locator("#held-back-tab [data-answer]:hover").inner_text() == "Open to visitors"
    page.mouse.up(click_count=2)
    editor.hears(f"Called open: “{ASK}”.")
    editor.leaves(4, {"1.jpg", "2.jpg"})


def test_a_changed_file_is_given_the_work_or_stands_by_itself(editor, page):
    def date_of_the_file():
        [found] = (p for p in editor.archive.photographs() if p.file == "6.jpg" and not p.missing)
        return found.date_text

    for _ in range(2):
        editor.press("The same photograph", "Its file is gone", "6.jpg is the same photograph.")
        editor.leaves(4, {"6.jpg"})
        assert date_of_the_file() == "1906"
        editor.undo()
        page.locator("#removing").get_by_role("button", name="Cancel").click()
        editor.leaves(4, {"6.jpg"})
        editor.undo()
        page.locator("#removing").get_by_role("button", name="Undo").click()
        page.locator("#removing").get_by_role("button", name="Close").click()
        editor.leaves(5, set())
        editor.hears("Undone.")
        expect(page.locator("#held-back-tab [data-undo]")).to_be_hidden()
        assert date_of_the_file() == ""
    editor.press("A different photograph", "Its file is gone", "6.jpg is a photograph of its own.")
    editor.leaves(4, {"6.jpg"})
    assert date_of_the_file() == ""


def test_a_near_miss_and_a_back_are_shown_only_if_an_editor_says_so(editor, page):
    near, back = "Hidden until you say", "loose/card.jpg"
    for name, beside, said, shown in [
        ("Yes, keep it hidden", near, "5.jpg stays hidden.", set()),
        (
            "No, show it",
            near,
            "5.jpg is shown to visitors, unless something else restricts it.",
            {"5.jpg"},
        ),
        ("Keep it hidden", back, f"{back} stays hidden.", set()),
        ("Show it", back, f"{back} is shown to visitors.", {back}),
    ]:
        editor.press(name, beside, said)
        editor.leaves(4, shown)
        editor.undo()
        editor.leaves(5, set())

    page.locator("#held-back-tab .backs .mount").click()
    for choice, questions, shown in [
        ("shown to visitors", 4, {back}),
        ("always hidden from visitors", 4, set()),
        ("hidden, unless the server shows backs", 5, set()),
    ]:
        page.get_by_label("This back is").select_option(label=choice)
        expect(page.locator("#photograph-said")).to_have_text(f"This back is {choice}.")
        editor.leaves(questions, shown)
