"""Backups, restoring, and finishing what was cut short."""
