"""What the editors' routes have in common."""

from typing import Annotated

from fastapi import Path, Query
from pydantic import BaseModel, ConfigDict, Field

from tdir_app.api.shapes import MOST_RESULTS

LARGEST_ID = 2**63 - 1  # SQLite's

Id = Annotated[int, Field(ge=1, le=LARGEST_ID)]
PathId = Annotated[int, Path(ge=1, le=LARGEST_ID)]
Offset = Annotated[int, Query(ge=0, le=LARGEST_ID)]
Limit = Annotated[int, Query(ge=1, le=MOST_RESULTS)]


class Body(BaseModel):
    # A mistyped key would otherwise change something else than was meant. Any limit on a string
    # also makes pydantic refuse one that is not valid Unicode.
    model_config = ConfigDict(extra="forbid", str_max_length=4096)


class Signed(Body):
    by: str = Field("", description="Who edits. Where one signs in, that name is used instead.")


class Changed(BaseModel):
    photographs: list[int] = Field(description="The ids of those that it concerned.")


class Counted(BaseModel):
    count: int = Field(description="How many photographs it concerned.")
