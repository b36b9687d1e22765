"""What a run of indexing can be told."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tdir_core.vision.encoder import EncoderId


@dataclass(frozen=True)
class IndexOptions:
    """None means as in the archive's last run, or the default in a new archive."""

    catalogue: Path | str | None = None
    columns: Mapping[str, str] | None = None  # role -> column, overriding what is recognised
    years_from_names: bool | None = None
    fetch: bool = False  # beside a folder, fetch the rows that have an address and no file

    objects: bool = True
    objects_limit: int | None = None  # stop once this many photographs have had theirs sought
    categories: Path | str | None = None  # a text file, one a line
    min_object_pixels: int | None = None

    encoder: EncoderId | None = None
    detector: str | None = None  # an OWL-ViT by name, or its folder
    device: str = "auto"
    ray: str | None = None  # a cluster's address

    learn: bool = True  # give a new archive its own head, if it has the dates for one
    dry_run: bool = False
