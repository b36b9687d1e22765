"""The server: who may see what, and the routes beside the page."""
