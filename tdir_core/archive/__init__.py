"""An archive on disk: its store, indexing, search and dating."""

from tdir_core.archive.asking import FIRST_QUESTIONS, Question
from tdir_core.archive.backups import BACKUP_SECONDS, Backups, made_on
from tdir_core.archive.dating import CIRCA_YEARS, date_files, head_dater, method_dater
from tdir_core.archive.demo import make_demo, publish_demo
from tdir_core.archive.demo_work import keep_demo_work
from tdir_core.archive.diagnostics import FEWEST_DATED, HeldOut
from tdir_core.archive.held_back import Comparison, Wording
from tdir_core.archive.indexing.closer_pass import CloserOffer
from tdir_core.archive.learning import (
    MOST_DATES_AT_ONCE,
    Learned,
    Learner,
    LearnerState,
    LearningReport,
)
from tdir_core.archive.lists import MAX_CAPTION, ListEntry, NamedList, by_date, list_name
from tdir_core.archive.over_time import Decade, Story, evenly, last_year
from tdir_core.archive.photographs import DESCRIPTIVE, Scope, column_for, without_rejected
from tdir_core.archive.previews import as_jpeg
from tdir_core.archive.series import MOST_FOR_SERIES, Order, Series
from tdir_core.archive.store import (
    DATABASE,
    ArchiveError,
    DatabaseBusy,
    DatabaseDamaged,
    damaged,
    database_trouble,
)
from tdir_core.archive.text.lines import Line, WrittenDate
from tdir_core.archive.training import Evaluation, index_for_training
from tdir_core.archive.visibility import BACKS_TEXT

__all__ = [
    "BACKS_TEXT",
    "BACKUP_SECONDS",
    "CIRCA_YEARS",
    "DATABASE",
    "DESCRIPTIVE",
    "FEWEST_DATED",
    "FIRST_QUESTIONS",
    "MAX_CAPTION",
    "MOST_DATES_AT_ONCE",
    "MOST_FOR_SERIES",
    "ArchiveError",
    "Backups",
    "CloserOffer",
    "Comparison",
    "DatabaseBusy",
    "DatabaseDamaged",
    "Decade",
    "Evaluation",
    "HeldOut",
    "Learned",
    "Learner",
    "LearnerState",
    "LearningReport",
    "Line",
    "ListEntry",
    "NamedList",
    "Order",
    "Question",
    "Scope",
    "Series",
    "Story",
    "Wording",
    "WrittenDate",
    "as_jpeg",
    "by_date",
    "column_for",
    "damaged",
    "database_trouble",
    "date_files",
    "evenly",
    "head_dater",
    "index_for_training",
    "keep_demo_work",
    "last_year",
    "list_name",
    "made_on",
    "make_demo",
    "method_dater",
    "publish_demo",
    "without_rejected",
]
