"""Ranking an archive's photographs by what they show and when they are from."""

from tdir_core.archive.search.query import (
    DATE_MODES,
    FIRST_YEAR,
    MAX_EXAMPLES,
    ORDERS,
    Count,
    DateMode,
    Order,
    QueryError,
    read_years,
    split_period,
    write_years,
)
from tdir_core.archive.search.resolving import category_named

__all__ = [
    "DATE_MODES",
    "FIRST_YEAR",
    "MAX_EXAMPLES",
    "ORDERS",
    "Count",
    "DateMode",
    "Order",
    "QueryError",
    "category_named",
    "read_years",
    "split_period",
    "write_years",
]
