import re

import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from tdir_core.archive.indexing import IndexOptions, index
from tests.archives import Scan, make_archive, sample_scans
from tests.serving import serving

MARKUP = '<img src=x onerror="document.title=1"> {{7*7}} ${7*7} & <b>bold</b>'


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    record = {"title": MARKUP, "record_url": "javascript:alert(1)", "fields": {"<i>Note": MARKUP}}
    scans = [*sample_scans(), Scan("horse & 'cart' #1.jpg", "horse", 1890, (1890, 1890), record)]
    with serving(make_archive(tmp_path_factory.mktemp("page"), scans)) as address:
        yield address


def cards(page):
    return page.locator("#results .results > .cards > .card")


def reading(page):
    return page.locator("#results .reading")


def shown(page, count, fact):
    return [card.get_attribute(f"data-{fact}") for card in cards(page).all()[:count]]


def enter(page, label, text):
    box = page.locator("#search-form").get_by_label(label, exact=True)
    box.fill(text)
    box.press("Enter")


def drop(page, zone, file):
    page.locator(f"#{zone}-drop input[type=file]").set_input_files(file)


def test_opens_on_results_with_an_example_of_each_mode(page, address):
    page.goto(address)
    expect(reading(page)).to_contain_text("The category “car”, from 19")
    expect(cards(page).first.locator(".box")).to_be_visible()
    expect(cards(page).first.locator(".credit")).to_have_text("City Archive")
    suggestions = page.locator("#suggestions button")
    suggestions.nth(1).click()
    expect(reading(page)).to_have_text(re.compile(r"like your example.*, from \d{4}"))
    suggestions.nth(2).click()
    expect(reading(page)).to_contain_text("from the time of your photograph")
    expect(page.locator("#period_of-tray img")).to_be_visible()


def test_category_and_year_then_results_as_examples_then_the_address(page, address):
    page.goto(f"{address}?what=car")
    expect(reading(page)).to_have_text("The category “car”, from any time.")
    enter(page, "What", "boat")
    expect(reading(page)).to_contain_text("“boat”")
    enter(page, "When", "1920")
    expect(reading(page)).to_have_text("The category “boat”, from 1920.")
    assert shown(page, 3, "year") == ["1920"] * 3
    assert shown(page, 3, "category") == ["boat"] * 3
    expect(cards(page).locator(".date.estimate").first).to_contain_text("estimated")

    cards(page).first.get_by_text("From this time").click()
    expect(reading(page)).to_contain_text("“boat”, from the time of your photograph (1920)")
    page.locator("#year input[type=range]").fill("1980")
    expect(reading(page)).to_have_text("The category “boat”, from 1980.")
    cards(page).first.get_by_text("Like this").click()
    expect(reading(page)).to_have_text("Things like your example (seen as: boat), from 1980.")

    expect(page).to_have_url(re.compile("like="))
    page.reload()
    expect(reading(page)).to_have_text("Things like your example (seen as: boat), from 1980.")
    page.get_by_label("Remove example 1").click()
    expect(reading(page)).to_have_text("Anything, from 1980.")


def test_refining_and_more_results(page, address):
    page.goto(f"{address}?year=1900-1980")
    expect(cards(page)).to_have_count(24)
    page.get_by_text("More results").click()
    expect(cards(page)).to_have_count(48)
    page.get_by_text("Refine").click()
    enter(page, "Words in the catalogue", "gent")
    expect(cards(page)).to_have_count(15)


def test_says_so_when_nothing_fits(page, address):
    page.goto(f"{address}?what=airplane")
    expect(page.locator("#results .notice")).to_contain_text("Nothing in this archive fits")
    expect(cards(page)).to_have_count(0)


def test_mistakes_get_plain_messages(page, address, tmp_path):
    problem = page.locator("#results .problem")
    page.goto(f"{address}?year=1950")
    expect(reading(page)).to_be_visible()
    enter(page, "When", "3000")
    expect(problem).to_contain_text("3000 is out of range")
    enter(page, "When", "")
    expect(problem).to_contain_text("Say what to look for or when")
    (tmp_path / "letter.jpg").write_text("Dear Sir")
    drop(page, "like", tmp_path / "letter.jpg")
    expect(problem).to_contain_text(re.compile("letter.jpg.*not a picture"))


def test_a_photographs_own_view_keeps_markup_as_text(page, address):
    page.goto(f"{address}?what=horse")
    expect(cards(page).first.locator(".title")).to_have_text(MARKUP)
    cards(page).first.locator(".mount").click()
    view = page.locator("#photograph")
    expect(view.locator("h2")).to_have_text(MARKUP)
    expect(view.locator("dl")).to_contain_text("horse & 'cart' #1.jpg")
    assert page.locator("a[href^=javascript], img[src=x]").count() == 0
    assert page.title() == "TDIR"

    picture = view.locator(".stage .picture")
    width = picture.bounding_box()["width"]
    view.get_by_label("Zoom in").click()
    assert picture.bounding_box()["width"] > 1.4 * width
    view.get_by_label("Search for things like this horse").click()
    expect(reading(page)).to_contain_text("seen as: horse")


def test_without_pictures_searches_still_answer(page, sample_archive):
    (sample_archive.parent / "photos").rename(sample_archive.parent / "unplugged")
    with serving(sample_archive) as address:
        page.goto(address)
        expect(page.locator("#no-pictures")).to_be_visible()
        expect(cards(page).first).to_contain_text("No picture")
        expect(cards(page).first.locator(".date")).to_be_visible()


def draw(path, shape, shift):
    image = Image.new("RGB", (320, 240), "white")
    pen = ImageDraw.Draw(image)
    if shape in ("ball", "both"):
        pen.ellipse((10 + shift, 50, 150, 190 - shift), "red")
    if shape in ("bars", "both"):
        for left in range(170, 310, 18 + shift // 4):
            pen.rectangle((left, 20 + shift, left + 8, 220), "blue")
    image.save(path)
    return path


def test_dropped_photographs_through_the_real_encoder(page, tmp_path):
    (photos := tmp_path / "photos").mkdir()
    rows = ["file,title,date"]
    for shape in ("ball", "bars"):
        for year, shift in ((1900, 0), (1980, 60)):
            draw(photos / f"{shape}{year}.png", shape, shift)
            rows.append(f"{shape}{year}.png,{shape} of {year},{year}")
    (tmp_path / "catalogue.csv").write_text("\n".join(rows))
    index(tmp_path / "archive", photos, IndexOptions(tmp_path / "catalogue.csv", objects=False))
    best = page.locator("#results .card .title").first

    with serving(tmp_path / "archive") as address:
        page.goto(f"{address}?year=1980")
        expect(reading(page)).to_be_visible()
        drop(page, "like", draw(tmp_path / "both.png", "both", 20))
        expect(reading(page)).to_have_text(re.compile("Things like your example.*, from 1980"))

        for shape, (left, right) in {"ball": (0.02, 0.5), "bars": (0.5, 0.98)}.items():
            frame = page.locator("#like-tray .picture").bounding_box()
            page.mouse.move(frame["x"] + left * frame["width"], frame["y"] + 3)
            page.mouse.down()
            page.mouse.move(frame["x"] + right * frame["width"], frame["y"] + frame["height"])
            page.mouse.up()
            expect(page.locator("#like-tray .box")).to_have_attribute(
                "style", re.compile(f"left:{round(left * 100)}|left:{round(left * 100) - 1}")
            )
            expect(best).to_have_text(f"{shape} of 1980")

        drop(page, "period_of", photos / "ball1900.png")
        expect(reading(page)).to_contain_text("from the time of your photograph (estimated")
        expect(best).to_contain_text("bars")
