"""The Lists tab: the named lists, the restricted photographs, and taking any of it home."""
