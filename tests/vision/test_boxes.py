import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tdir_core.vision.boxes import Box, Detection, most_varied, without_duplicates


def strip(category, confidence, left, right):
    return Detection(category, confidence, Box(left, 0, right, 1))


def test_overlap():
    assert Box(0, 0, 0.5, 1).overlap(Box(0.25, 0, 0.75, 1)) == pytest.approx(1 / 3)
    assert Box(0, 0, 0.2, 0.2).overlap(Box(0.5, 0.5, 1, 1)) == 0


def test_a_crop_is_the_part_under_the_box():
    image = Image.new("RGB", (200, 100))
    image.paste("red", (100, 25, 150, 100))
    assert Box(0.5, 0.25, 0.75, 1).crop(image).getcolors() == [(50 * 75, (255, 0, 0))]


@given(st.tuples(*[st.floats(-1, 2)] * 4), st.tuples(*[st.integers(1, 30)] * 2))
def test_any_box_gives_a_crop_inside_the_picture(edges, size):
    crop = Box(*edges).crop(Image.new("L", size, 255))
    assert crop.getextrema() == (255, 255)


def test_one_object_keeps_one_box_but_a_dress_stays_on_its_wearer():
    person, dress = strip("person", 0.9, 0, 0.4), strip("dress", 0.5, 0, 0.2)
    again, misnamed = strip("person", 0.6, 0.1, 0.5), strip("statue", 0.3, 0, 0.39)
    assert without_duplicates([misnamed, again, dress, person]) == [person, dress]


def test_a_crowd_does_not_push_out_the_tram():
    crowd = [strip("person", 0.6 - n / 100, n / 10, n / 10 + 0.1) for n in range(6)]
    tram = strip("tram", 0.2, 0.6, 1)
    assert most_varied([tram, *crowd], 3) == [*crowd[:2], tram]
