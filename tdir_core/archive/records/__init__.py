"""Photographs as they are shown, and who may see them."""
