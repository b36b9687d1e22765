"""One text vector for each year, from a prompt: what every timeline is fitted to."""

from __future__ import annotations

import datetime
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tdir_core.arrays import Floats, Ints, unit
from tdir_core.decoding import decode
from tdir_core.errors import TdirError
from tdir_core.files import cache_file, recall, remember
from tdir_core.progress import Progress, silent

if TYPE_CHECKING:
    from tdir_core.vision.encoder import Encoder

YEAR = "{year}"

# Table 2 of the paper. They ask when an object first appeared, not when a picture was taken.
PAPER_PROMPTS = {
    "P1": "{year}",
    "P2": "Year {year}",
    "P3": "Was released in the year {year}",
    "P4": "Was invented in the year {year}",
    "P5": "Was first introduced in the year {year}",
    "P6": "Was created in the year {year}",
    "P7": "Was built in the year {year}",
    "P8": "First appeared in the year {year}",
    "P9": "Emerged in the year {year}",
}
DEFAULT_PROMPT = "a photograph taken in {year}"

DEFAULT_FIRST_YEAR = 1860
FEWEST_YEARS = 5  # below this a neighbour graph, and so UMAP, means nothing
_LAST_POSSIBLE_YEAR = 2999
_BATCH = 32


def read_prompt(text: str) -> str:
    """The prompt that `text` names ("P7") or spells out, with `{year}` where the year goes."""
    prompt = PAPER_PROMPTS.get(text.strip().upper(), text.strip())
    prompt = prompt.replace("{}", YEAR).replace("[year]", YEAR)
    if YEAR not in prompt:
        raise TdirError(
            f"The prompt {text!r} has no place for the year. "
            f"Write {YEAR} where it goes, or name one of P1 to P9."
        )
    return prompt


def fill_prompt(prompt: str, year: int) -> str:
    # Not str.format: any other braces are the user's own text.
    return prompt.replace(YEAR, str(year))


@dataclass(frozen=True)
class YearVectors:
    years: Ints  # [Y], ascending
    vectors: Floats  # [Y, d], unit length


def encode_years(
    encoder: Encoder,
    prompt: str = DEFAULT_PROMPT,
    first: int = DEFAULT_FIRST_YEAR,
    last: int | None = None,
    progress: Progress = silent,
) -> YearVectors:
    """Encode `prompt` for each year from `first` to `last` (by default, this year).

    Each year of each prompt is encoded once for an encoder and then read from the cache, so a
    second call does not load the text tower.
    """
    prompt = read_prompt(prompt)
    years = _span(first, datetime.date.today().year if last is None else last)
    file = cache_file("years", encoder.identity.name, str(encoder.identity.revision), prompt)
    stored = recall(file)
    known = dict(zip(stored["years"].tolist(), stored["vectors"], strict=True)) if stored else {}

    missing = [year for year in years if year not in known]
    for start in range(0, len(missing), _BATCH):
        progress("Encoding year prompts", start, len(missing))
        batch = missing[start : start + _BATCH]
        vectors = encoder.encode_texts([fill_prompt(prompt, year) for year in batch])
        known.update(zip(batch, vectors, strict=True))
    if missing:
        remember(file, years=np.array(list(known)), vectors=np.stack(list(known.values())))
        progress("Encoding year prompts", len(missing), len(missing))
    return YearVectors(np.array(years), unit(np.stack([known[year] for year in years])))


def read_year_vectors(vectors_file: Path, years_file: Path) -> YearVectors:
    """Read a `.npy` matrix and a text file that gives the year of each row, in any order."""
    vectors, years = _read_matrix(vectors_file), _read_years(years_file)
    if len(vectors) != len(years):
        raise TdirError(
            f"{vectors_file} has {len(vectors)} vectors, but {years_file} has {len(years)} years."
        )
    order = np.argsort(years)
    return YearVectors(years[order], unit(vectors[order]))


def _span(first: int, last: int) -> range:
    if first < 1 or last > _LAST_POSSIBLE_YEAR:
        raise TdirError(f"Years must lie between 1 and {_LAST_POSSIBLE_YEAR}.")
    if last - first + 1 < FEWEST_YEARS:
        raise TdirError(
            f"A timeline needs at least {FEWEST_YEARS} years, earliest first; "
            f"{first} to {last} is not that."
        )
    return range(first, last + 1)


def _read_matrix(file: Path) -> Floats:
    try:
        with file.open("rb") as stream:
            matrix = np.lib.format.read_array(stream, allow_pickle=False).astype(np.float32)
    except (OSError, ValueError, TypeError, EOFError) as error:
        raise TdirError(f"{file} cannot be read as a .npy array of numbers: {error}") from error
    if matrix.ndim != 2:
        raise TdirError(f"{file} must hold one vector a row, but its shape is {matrix.shape}.")
    if not np.isfinite(matrix).all() or not matrix.any(axis=1).all():
        raise TdirError(f"{file} holds a vector that is all zeros or is not finite.")
    if len(matrix) > 1 and (matrix == matrix[0]).all():
        raise TdirError(f"{file} holds the same vector in every row, so it has no order.")
    return matrix


def _read_years(file: Path) -> Ints:
    try:
        years = [int(word) for word in decode(file.read_bytes()).text.split()]
    except (OSError, ValueError) as error:
        raise TdirError(f"{file} cannot be read as one year a line: {error}") from error
    if len(set(years)) < len(years):
        raise TdirError(f"{file} gives a year twice.")
    if len(years) < FEWEST_YEARS:
        raise TdirError(f"{file} has {len(years)} years; a timeline needs {FEWEST_YEARS} or more.")
    return np.array(years)


def nearest_years(places: Floats, positions: Floats, years: Ints) -> Floats:
    """For each of `places` [n], the one of `years` [Y] whose position [Y] is closest."""
    marks, marked_years = _marks(positions, years)
    return marked_years[np.searchsorted((marks[:-1] + marks[1:]) / 2, places)]


def interpolated_years(places: Floats, positions: Floats, years: Ints) -> Floats:
    """Equation 3: between the year before and the year after, in proportion to distance."""
    return np.interp(places, *_marks(positions, years)).astype(np.float32)


def _marks(positions: Floats, years: Ints) -> tuple[Floats, Floats]:
    """Distinct ascending positions and their years; years in one place give their middle one."""
    order = np.lexsort((years, positions))
    marks, starts, counts = np.unique(positions[order], return_index=True, return_counts=True)
    return marks, years[order][starts + counts // 2].astype(np.float32)
