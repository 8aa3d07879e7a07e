"""Scoring a mouth's movement against the sound."""
