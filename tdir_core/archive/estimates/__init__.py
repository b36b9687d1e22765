"""The archive's head, and the dates that it estimates."""
