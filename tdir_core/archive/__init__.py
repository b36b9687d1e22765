"""An archive on disk: its store, indexing, search and dating."""
