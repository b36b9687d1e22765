"""The copies of a picture, as they are shown together."""

from tdir_core.archive.copies.likeness import copies_of, copy_groups
from tdir_core.archive.records.photographs import Photograph
from tdir_core.archive.records.reader import Reader


class Copies:
    """Pictures that are here more than once, as prints of one negative are."""

    def __init__(self, reader: Reader) -> None:
        self.reader, self.store = reader, reader.store

    def all(self) -> list[list[Photograph]]:
        """Every picture that is here more than once, the best scan of each first."""
        groups = (_best_first(self.reader.photographs(ids)) for ids in copy_groups(self.store))
        fronts = ([each for each in group if not each.is_back] for group in groups)
        return sorted(
            (group for group in fronts if len(group) > 1), key=lambda group: group[0].file
        )

    def of(self, photograph_id: int) -> list[Photograph]:
        """A photograph and its copies, the best scan first."""
        copies = copies_of(self.store, [self.reader.photograph(photograph_id).id])
        return _best_first(self.reader.photographs([photograph_id, *copies.get(photograph_id, [])]))


def _best_first(photographs: list[Photograph]) -> list[Photograph]:
    """The best is the one with the most pixels, of those that are whole and still there."""
    return sorted(photographs, key=lambda p: (p.missing, p.damaged, -p.width * p.height, p.id))
