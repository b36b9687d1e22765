"""Exploring: the archive as a map and along one axis of time, and the model that dates it."""
