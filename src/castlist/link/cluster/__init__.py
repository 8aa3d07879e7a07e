"""Vectors to clusters: one face at one age, or one voice."""
