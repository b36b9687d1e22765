"""The JSON HTTP API. It asks the same `Archive`, through the same desk, as the page does."""
