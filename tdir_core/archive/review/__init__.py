"""Proposed dates and their evidence, the queues, and what archivists decide and describe."""

from tdir_core.archive.chances import NEAR_YEARS, chance_of
from tdir_core.archive.review.decisions import (
    MAX_TEXT,
    Act,
    Decided,
    Decision,
    Kind,
    Proposal,
    Span,
    SpanKind,
    read_typed_date,
)
from tdir_core.archive.review.describing import MAX_DESCRIPTION, split_keywords
from tdir_core.archive.review.evidence import Evidence
from tdir_core.archive.review.queues import Queue

__all__ = [
    "MAX_DESCRIPTION",
    "MAX_TEXT",
    "NEAR_YEARS",
    "Act",
    "Decided",
    "Decision",
    "Evidence",
    "Kind",
    "Proposal",
    "Queue",
    "Span",
    "SpanKind",
    "chance_of",
    "read_typed_date",
    "split_keywords",
]
