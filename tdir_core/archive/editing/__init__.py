"""The archivist's work: deciding dates, describing, sorting and making lists."""
