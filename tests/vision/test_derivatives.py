import io
import threading
from functools import cache

import numpy as np
import pytest
from PIL import Image, ImageOps

from benchmarks.prints import DERIVATIVES, SHARED, make_derivative, make_stranger, page
from tdir_core.archive.records.previews import as_jpeg
from tdir_core.vision import derivatives, derivatives_features
from tdir_core.vision.derivatives import Derivative, find_derivatives, remember_features
from tests import scenes
from tests.scans import scan

scene = cache(scenes.scene)


@pytest.fixture
def put(tmp_path):
    def put(*pictures):
        """Their thumbnails, from images or from files' bytes."""
        paths = []
        for picture in pictures:
            image = Image.open(io.BytesIO(picture)) if isinstance(picture, bytes) else picture
            paths.append(tmp_path / f"{len(list(tmp_path.glob('*.jpg'))):03}.jpg")
            paths[-1].write_bytes(as_jpeg(image, 400))
        return paths

    return put


def among(thumbnails, cache):
    return find_derivatives(thumbnails, thumbnails, cache)


def both_ways(one, other, sure):
    return [Derivative(one, other, sure), Derivative(other, one, sure)]


@pytest.mark.parametrize("kind", DERIVATIVES)
def test_a_derivative_is_found_whichever_is_the_source(kind, put, tmp_path):
    others = [scene(seed) for seed in range(10, 18)]
    jpeg = make_derivative(scene(1), kind, others, np.random.default_rng(0))
    source, made, _ = thumbnails = put(scene(1), jpeg, scene(2))
    found = among(thumbnails, tmp_path)
    assert [(each.source, each.candidate) for each in found] == [(source, made), (made, source)]
    if kind not in DERIVATIVES[-2:]:  # which may include a retouching
        assert {each.sure for each in found} == {kind != "retouched"}


def test_a_detail_on_a_page_is_unsure_as_neither_holds_the_other(put, tmp_path):
    prints = [scene(1).crop((150, 100, 330, 235)), scene(2), scene(3), scene(4)]
    pair = put(scene(1), page(prints, np.random.default_rng(0)))
    assert among(pair, tmp_path) == both_ways(*pair, sure=False)


def test_a_page_reaches_every_print_on_it(put):
    prints = [scene(seed) for seed in range(10, 19)]
    album, *singles = put(page(prints, np.random.default_rng(0)), *prints)
    assert [each.source for each in find_derivatives(singles, [album])] == singles


def test_another_frame_of_a_sitting_is_unsure(put, tmp_path):
    pair = put(scenes.sitting(1, 2), scenes.sitting(1, 2, left=200))
    assert among(pair, tmp_path) == both_ways(*pair, sure=False)


@pytest.mark.parametrize("shared", SHARED)
def test_what_a_collection_shares_joins_nothing(shared, put, tmp_path):
    random = np.random.default_rng(0)
    fours = ([scene(seed) for seed in range(start, start + 4)] for start in (10, 14))
    assert not among(put(*(make_stranger(four, shared, random) for four in fours)), tmp_path)


@pytest.mark.parametrize("turn", Image.Transpose)
def test_a_picture_without_points_is_known_as_a_whole(turn, put, tmp_path, monkeypatch):
    monkeypatch.setattr(derivatives_features, "_MOST_POINTS", 0)
    blotches = Image.open(io.BytesIO(scan(1)))
    pair = put(blotches, ImageOps.invert(blotches).transpose(turn))
    assert among(pair, tmp_path) == both_ways(*pair, sure=True)


def test_different_blotches_blanks_and_slivers_are_not_joined(put, tmp_path):
    odd = [Image.new("L", size, 200) for size in ((1, 1), (400, 1), (400, 300), (300, 400))]
    thumbnails = put(*odd, scene(1).resize((400, 3)), *map(scan, range(30)))
    assert not among(thumbnails, tmp_path)


def test_an_unreadable_thumbnail_is_passed_over_until_it_is_mended(put, tmp_path):
    pair = put(scene(1), ImageOps.invert(scene(1)))
    whole = pair[1].read_bytes()
    pair[1].write_bytes(whole[:2000])
    assert not among([*pair, tmp_path / "gone.jpg"], tmp_path)
    pair[1].write_bytes(whole)
    assert among(pair, tmp_path) == both_ways(*pair, sure=True)


def test_remembered_features_are_not_computed_again(put, tmp_path, monkeypatch):
    pair = put(scene(1), ImageOps.invert(scene(1)))
    remember_features(pair, tmp_path / "cache")
    assert (tmp_path / "cache/00/000.npz").stat().st_size < pair[0].stat().st_size
    monkeypatch.delattr(derivatives_features, "_points")
    assert among(pair, tmp_path / "cache") == both_ways(*pair, sure=True)


def test_a_damaged_or_unwritable_cache_is_no_error(put, tmp_path):
    pair = put(scene(1), ImageOps.invert(scene(1)))
    remember_features(pair, tmp_path)
    first, second = sorted(tmp_path.glob("00/*.npz"))
    first.write_bytes(first.read_bytes()[:500])
    second.write_bytes(second.read_bytes().replace(b"{'descr'", b"('descr'"))
    assert among(pair, tmp_path) == among(pair, pair[0]) == both_ways(*pair, sure=True)


def test_the_work_is_done_in_parts_and_reported_to_the_caller(put, tmp_path, monkeypatch):
    monkeypatch.setattr(derivatives, "_INDEXED", 2)
    monkeypatch.setattr(derivatives, "_ASKED", 2)
    sources = put(*map(scene, range(3)))
    candidates = put(*(ImageOps.mirror(scene(seed)) for seed in range(3)))
    calls = []

    def progress(done, total):
        calls.append((done, total, threading.current_thread()))

    found = find_derivatives(sources, candidates, tmp_path, progress, workers=2)
    assert found == [Derivative(*pair, True) for pair in zip(sources, candidates, strict=True)]
    assert calls == [(n + 1, len(calls), threading.current_thread()) for n in range(len(calls))]


def test_progress_may_stop_the_work(put, tmp_path):
    def stop(done, total):
        raise InterruptedError

    thumbnails = put(*map(scan, range(40)))
    with pytest.raises(InterruptedError):
        find_derivatives(thumbnails, thumbnails, tmp_path, stop, workers=1)
    assert len(list(tmp_path.glob("*/*.npz"))) < len(thumbnails)
