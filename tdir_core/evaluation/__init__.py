"""Measuring heads: dating error, composed search, the paper's baselines and checks."""
