"""Random days of an archivist's work, beside a model that is a dictionary."""

import random
import shutil
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, replace

import pytest

from tdir_core import Archive
from tdir_core.archive import store
from tdir_core.archive.indexing import journal
from tdir_core.archive.indexing.journal import RUNS_KEPT
from tdir_core.files import digest_of
from tests.scans import put, scan

LOSSES = ("dates_change", "dates_go", "titles_change", "titles_go", "restrictions_go")


@dataclass
class Said:
    """A catalogue's row. Every box has the same file names, and a misleading column `date`."""

    file: str = ""
    title: str = ""
    year: int | None = None
    restricted: bool = False


class Day:
    """Pictures go by their seeds. Undoing a run also puts the folders back as they were."""

    def __init__(self, seed, run, archive, tmp_path):
        self.chance, self.run, self.archive = random.Random(seed), run, archive
        self.disk, self.saved = tmp_path / "disk", tmp_path / "saved"
        self.numbers = iter(range(1, 10_000))
        self.boxes = {}  # folder -> {picture: Said}
        self.stored = {}  # picture -> Said
        self.decided, self.marked, self.pictures, self.past = {}, set(), {}, []
        self.disk.mkdir()

    def add_a_box(self):
        around = self.chance.choice(["", *(f"{box}/" for box in self.boxes)])
        box = f"{around}box {next(self.numbers)}"
        self.boxes[box] = {self.new_picture(): self.row(f"{n}.jpg") for n in range(3)}
        put(self.disk / box, {row.file: each for each, row in self.boxes[box].items()})
        self.stored |= deepcopy(self.boxes[box])
        self.write_catalogue(box)
        self.index(box, catalogue=self.disk / box / "list.csv", columns={"date": "shot"})

    def add_again(self):
        box = self.chance.choice([*self.boxes])
        self.index(box, catalogue=self.chance.choice([None, self.disk / box / "list.csv"]))

    def edit_a_row(self):
        box = self.chance.choice([*self.boxes])
        picture = self.chance.choice([*self.boxes[box]])
        old = self.boxes[box][picture]
        new = self.boxes[box][picture] = self.row(old.file)
        self.write_catalogue(box)
        losses = Counter()
        if picture in self.stored:
            self.stored[picture] = replace(new)
            for what, was, now in (("dates", old.year, new.year), ("titles", old.title, new.title)):
                losses[f"{what}_{'change' if now else 'go'}"] += bool(was and was != now)
            losses["restrictions_go"] += old.restricted > (new.restricted or picture in self.marked)
        self.index(box, losses)

    def move_a_folder(self):
        top = self.chance.choice([*self.boxes]).partition("/")[0]
        if sum(each in self.stored for each in self.boxes[top]) == 3:
            name = f"moved {next(self.numbers)}"
            (self.disk / top).rename(self.disk / name)
            self.boxes = {
                name + box.removeprefix(top) if box.partition("/")[0] == top else box: rows
                for box, rows in self.boxes.items()
            }
            self.index(name)

    def rename_a_file(self):
        box = self.chance.choice([*self.boxes])
        file = self.chance.choice(sorted((self.disk / box).glob("*.jpg")))
        file.rename(file.with_name(f"renamed {next(self.numbers)}x.jpg"))
        self.index(box)

    def drop(self):
        known, new = (
            self.chance.sample([*self.stored], min(len(self.stored), 2)),
            self.new_picture(),
        )
        drop = f"drop {next(self.numbers)}"
        put(self.disk / drop, {f"{n}.jpg": each for n, each in enumerate([*known, new, new])})
        self.stored[new] = Said()
        assert self.index(drop).added == 1

    def decide(self):
        picture = self.chance.choice([*self.stored])
        with Archive.open(self.archive) as archive:
            photograph = self.photographs(archive)[picture]
            kinds = ["accepted", "rejected"] if photograph.date_source == "estimate" else []
            kind = self.chance.choice(["typed", "restricted", *kinds])
            if kind == "restricted":
                archive.restrictions.set([photograph.id])
                self.marked.add(picture)
                return
            text = str(self.chance.randrange(1860, 1900)) * (kind == "typed")
            archive.review.decide(kind, [photograph.id], by="Ada", date_text=text)
            self.decided.setdefault(picture, []).insert(0, (kind, text))

    def remove(self):
        if len(self.stored) > 2:
            picture = self.chance.choice([*self.stored])
            with Archive.open(self.archive) as archive:
                ids = [self.photographs(archive)[picture].id]
                announced = archive.sources.remove_photographs(ids, dry_run=True)
                assert archive.sources.remove_photographs(ids) == announced
            expected = ["photographs_go"] + ["decisions_go"] * (picture in self.decided)
            assert [change.kind for change in announced] == expected
            del self.stored[picture]

    def undo(self):
        if len(self.past) < 2:
            return
        with Archive.open(self.archive) as archive:
            announced = archive.sources.undo(dry_run=True)
            assert archive.sources.undo() == announced
        self.boxes, earlier, folders = self.past.pop()
        worked_on = {*self.decided, *self.marked}
        self.stored = {p: row for p, row in self.stored.items() if p in worked_on} | earlier
        shutil.rmtree(self.disk)
        folders.rename(self.disk)

    def do(self, act):
        before = deepcopy(self.boxes), deepcopy(self.stored)
        folders = shutil.copytree(self.disk, self.saved / str(next(self.numbers)))
        last = self.last_run()
        act()
        if act != self.undo and self.last_run() != last:
            self.past = [*self.past, (*before, folders)][-RUNS_KEPT:]
        self.check()

    def check(self):
        with Archive.open(self.archive) as archive:
            found = self.photographs(archive)
            assert (len(archive.photographs()), set(found)) == (len(self.stored), set(self.stored))
            for picture, row in self.stored.items():
                photograph, decided = found[picture], self.decided.get(picture, [])
                typed = [int(text) for kind, text in decided if kind == "typed"]
                assert photograph.title == row.title
                assert (None if photograph.estimated else photograph.year) == [*typed, row.year][0]
                assert photograph.restricted == (row.restricted or picture in self.marked)
                history = archive.review.history(photograph.id)
                assert [(each.kind, each.date_text) for each in history] == decided
            assert len(archive.store.entries().ids) == len(found)
            assert not archive.store.db.execute("PRAGMA foreign_key_check").fetchall()

    def index(self, folder, losses=(), **options):
        options |= {"objects": False, "text": False}
        announced = self.run(self.disk / folder, dry_run=True, **options).changes
        report = self.run(self.disk / folder, **options)
        assert report.changes == announced
        assert {c.kind: c.count for c in announced if c.kind in LOSSES} == +Counter(losses)
        return report

    def last_run(self):
        if Archive.exists(self.archive):
            with Archive.open(self.archive) as archive:
                return archive.sources.runs()[:1]
        return []

    def photographs(self, archive):
        digests = dict(archive.store.db.execute("SELECT id, digest FROM photographs").fetchall())
        return {self.pictures[digests[each.id]]: each for each in archive.photographs()}

    def new_picture(self):
        picture = next(self.numbers)
        self.pictures[digest_of(put(self.saved, {"new": scan(picture)}) / "new")] = picture
        return picture

    def row(self, file):
        title = self.chance.choice(["", "Quay", f"View {next(self.numbers)}"])
        year = self.chance.choice([None, 1931, self.chance.randrange(1900, 1990)])
        return Said(file, title, year, self.chance.random() < 0.25)

    def write_catalogue(self, box):
        rows = "".join(
            f"{row.file},{row.title},2015,{row.year or ''},{'yes' if row.restricted else 'no'}\n"
            for row in self.boxes[box].values()
        )
        put(self.disk / box, {"list.csv": f"file,title,date,shot,restricted\n{rows}"})


@pytest.mark.parametrize("seed", range(6))
def test_nothing_is_lost_that_was_not_announced(seed, run, archive, tmp_path, monkeypatch):
    if seed % 2:  # a commit after each photograph, as a large change has after hundreds
        monkeypatch.setattr(store, "TURN", 1)
        monkeypatch.setattr(journal, "_STEPS_A_TURN", 1)
    day = Day(seed, run, archive, tmp_path)
    day.do(day.add_a_box)
    acts = [
        day.add_a_box,
        day.add_again,
        day.move_a_folder,
        day.rename_a_file,
        day.drop,
        day.remove,
    ]
    acts += [day.edit_a_row, day.decide, day.undo] * 2
    for _ in range(30):
        day.do(day.chance.choice(acts))
