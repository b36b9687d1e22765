"""Ranking an archive's photographs by what they show and when they are from."""
