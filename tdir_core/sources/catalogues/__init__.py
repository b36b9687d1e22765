"""Catalogues as archives export them: tables, spreadsheets, JSON, XML and IIIF."""

from tdir_core.sources.catalogues.records import Catalogue, Problem, Row, UnreadableCatalogue

__all__ = ["Catalogue", "Problem", "Row", "UnreadableCatalogue"]
