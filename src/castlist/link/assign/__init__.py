"""Candidates to probabilities, one file at a time."""
