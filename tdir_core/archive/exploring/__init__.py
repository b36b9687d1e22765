"""The archive seen whole: as a map, and along the years."""
