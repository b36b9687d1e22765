"""What the API takes and gives. The OpenAPI document is made from these."""

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel, Field

from tdir_core.archive.search import Count, DateMode, Order

MOST_RESULTS = 1000

_BOX = "Left, top, right and bottom, as fractions of the upright picture."
_SOURCE = "archivist, catalogue, embedded, filename, accepted_estimate or estimate."


class SearchParameters(BaseModel):
    """The same names as in the address of the page."""

    what: str = Field("", description="A category, or any words.")
    like: list[str] = Field(
        [], description="A photograph's id, perhaps with a box: `12@0.1,0.2,0.5,0.9`."
    )
    year: str = Field("", description="`1955`, `1950-1959`, `1950s`, `before 1930`, `c. 1956`...")
    period_of: str = Field("", description="The id of a photograph from the period wanted.")
    dates: DateMode = Field("all", description="Rank by known dates, estimates, both, or looks.")
    without: str = Field("", description="Things to keep out, separated by commas.")
    words: str = Field("", description="Looked up in the catalogue, the writing and file names.")
    balance: float = Field(0.5, description="0 minds only what, 1 only when.")
    collection: list[str] = Field([], description="Only these collections.")
    field: list[str] = Field([], description="`COLUMN=TEXT`: the column must contain the text.")
    additive: bool = Field(False, description="Rank by the paper's sum of vectors.")
    same_place: bool = Field(False, description="Find the place that the one `like` shows.")
    strict: bool = Field(False, description="Only these years, not the nearest others too.")
    order: Order = Field("fit", description="The best first, or all that fit by their dates.")
    struck: str = Field("", description="Wrong hits to leave out, as in `3,1,2`.")
    k: int = Field(10, ge=1, le=MOST_RESULTS, description="How many photographs.")
    tidy: bool = Field(False, description="As on the page: fold copies, leave out the examples.")

    def pairs(self) -> Iterator[tuple[str, str]]:
        for name, value in self.model_dump(exclude_defaults=True).items():
            for each in value if isinstance(value, list) else [value]:
                yield name, str(each)


class Pictures(BaseModel):
    thumbnail: str = Field(description="The path of a JPEG of at most 400 pixels a side.")
    preview: str = Field(description="The path of a JPEG of at most 1,536 pixels a side.")


class Match(Pictures):
    id: int
    file: str
    title: str
    score: float = Field(description="Higher is better; comparable within one search only.")
    category: str | None = Field(description="Of the object that matched.")
    box: list[float] | None = Field(description=_BOX)
    year_from: int | None = Field(description="The known date, else the 80% range.")
    year_to: int | None
    date_source: str = Field(description=_SOURCE)
    line: str = Field(description="The writing, or the file's name, that has the `words`.")
    line_on: str = Field(description="`front`, `back` or `name`; empty with no `line`.")
    weak: bool = Field(description="It ranks here for want of anything better.")
    copies: list[int] = Field(description="With `tidy`, the photographs folded into this one.")
    confirmed: bool = Field(description="With `same_place`, its details line up with the example.")


class Results(BaseModel):
    reading: str = Field(description="How the query was understood.")
    more: bool = Field(description="A larger `k` would bring more.")
    matches: list[Match]
    count: Count = Field(description="How many fit by the model's judgement, and by decade.")


class Estimate(BaseModel):
    """From the pixels alone. `low` to `high` is the 80% range."""

    file: str
    year: int
    low: int
    high: int
    model: str
    curve: dict[int, float] = Field(description="The probability of each year.")


class FoundObject(BaseModel):
    category: str
    confidence: float
    box: list[float] = Field(description=_BOX)


class Line(BaseModel):
    id: int
    photograph_id: int = Field(description="The scan that it is on.")
    on_back: bool
    text: str
    confidence: float
    box: list[float] = Field(description=_BOX)
    turn: int = Field(description="Degrees anticlockwise that make it upright.")


class Photograph(Pictures):
    id: int
    file: str
    width: int
    height: int
    title: str
    year: int | None
    year_from: int | None = Field(description="The known date, else the 80% range.")
    year_to: int | None
    approximate: bool
    date_source: str = Field(description=_SOURCE)
    date_text: str = Field(description="The date as a person wrote it.")
    model: str | None = Field(description="The model behind an estimate.")
    creator: str
    collection: str
    institution: str
    rights: str
    record_url: str
    restricted: bool
    rejected: bool = Field(description="Its estimate was turned down, so it has no years.")
    fields: dict[str, str] = Field(description="The catalogue's columns; for visitors, the chosen.")
    objects: list[FoundObject]
    other_scans: list[int] = Field(description="Those of the same record, such as its back.")
    copies: list[int] = Field(description="Other prints of the same negative, the best first.")
    back_id: int | None = Field(description="The scan of its back.")
    lines: list[Line] = Field(description="What is written on it and on its back.")
    written_date: str = Field(description="A date among those lines, in EDTF. It is only evidence.")


class ArchiveName(BaseModel):
    key: str
    name: str


class Summary(ArchiveName):
    photographs: int = Field(description="Those that a search can return.")
    undated: int
    model: str
    categories: list[str]
    collections: list[str]
    columns: list[str]
    archives: list[ArchiveName] = Field(description="What the `archive` parameter can name.")


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Refusal(BaseModel):
    detail: str = Field(description="What is wrong, in a sentence that can be shown to a user.")
