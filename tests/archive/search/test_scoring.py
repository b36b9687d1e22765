"""Free words, with a stand-in for the text tower: all words mean what the head calls a boat."""

import numpy as np
import pytest

from tdir_core.archive.store.values import pack
from tdir_core.arrays import unit
from tests.archives import Scan

SENTENCE = "a boat lying at the quay in the morning"


@pytest.fixture
def harbour(archive_of, monkeypatch):
    """In 1 to 3 the whole picture fits, each a little less; in 4 a crop fits a little better."""
    archive = archive_of(*(Scan(f"{n}.jpg", years=(1900 + 20 * n,) * 2) for n in range(1, 5)))
    head = archive.head
    boat = head.prompts.categories[head.categories.index("boat")]
    monkeypatch.setattr(archive, "_encode_words", lambda _: boat)
    usual, along = unit(head.space.centre), unit(boat - head.prompts.categories.mean(axis=0))
    fits = {(1, 1): 0.060, (2, 1): 0.055, (3, 1): 0.050, (4, 0): 0.100}
    rows = archive.store.db.execute("SELECT id, photograph_id, category IS NULL FROM entries")
    archive.store.db.executemany(
        "UPDATE entries SET features = ? WHERE id = ?",
        [(pack(unit(usual + fits.get((p, w), 0) * along)), each) for each, p, w in rows.fetchall()],
    )
    return archive


def ranked(results):
    return [match.photograph.id for match in results.matches]


def test_a_word_finds_a_small_object_and_a_sentence_the_whole_picture(harbour):
    word, sentence = harbour.search("a skiff"), harbour.search(SENTENCE)
    assert (ranked(word), ranked(sentence)) == ([4, 1, 2, 3], [1, 2, 3, 4])
    assert word.matches[0].box and not sentence.matches[0].box
    assert (word.category, harbour.search("boats").category) == (None, "boat")


def test_a_sentence_orders_whole_pictures_by_the_plain_cosine(archive, monkeypatch):
    archive.store.db.execute("DELETE FROM entries WHERE category IS NOT NULL")
    text = unit(np.random.default_rng(0).normal(size=archive.store.dimensions))
    monkeypatch.setattr(archive, "_encode_words", lambda _: text)
    wholes = archive.store.entries()
    nearest = wholes.photograph_ids[np.argsort(-wholes.features @ text)]
    assert ranked(archive.search(SENTENCE, k=60)) == nearest.tolist()


def test_a_year_amid_the_words_is_a_hint(harbour):
    hinted = harbour.search(f"the 1960 flood, {SENTENCE}")
    assert ranked(hinted)[:3] == [3, 1, 2]
    assert hinted.reading.endswith("from any time, favouring 1960.")
    assert ranked(harbour.search(f"the 1960 flood, {SENTENCE}", year=1940))[0] == 2
    for words in (f"number 1200, {SENTENCE}", f"the 1960 and 1940 floods, {SENTENCE}"):
        assert ranked(harbour.search(words))[:3] == [1, 2, 3]
