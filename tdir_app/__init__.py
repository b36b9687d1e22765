"""The command line, the page, the HTTP API and the exports."""
