"""Held-out scores of runs."""
