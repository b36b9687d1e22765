"""Timelines read out of a vision-language encoder with no training ("A Matter of Time")."""
