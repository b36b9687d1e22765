"""Timelines read out of a vision-language encoder with no training ("A Matter of Time")."""

from tdir_core.timeline.bezier import fit_bezier, fit_kernel_pca
from tdir_core.timeline.methods import METHODS, compare_orders
from tdir_core.timeline.umap_timeline import TRIALS, fit_umap, tune_umap
from tdir_core.timeline.year_vectors import (
    DEFAULT_FIRST_YEAR,
    DEFAULT_PROMPT,
    YearVectors,
    encode_years,
    read_year_vectors,
)

__all__ = [
    "DEFAULT_FIRST_YEAR",
    "DEFAULT_PROMPT",
    "METHODS",
    "TRIALS",
    "YearVectors",
    "compare_orders",
    "encode_years",
    "fit_bezier",
    "fit_kernel_pca",
    "fit_umap",
    "read_year_vectors",
    "tune_umap",
]
