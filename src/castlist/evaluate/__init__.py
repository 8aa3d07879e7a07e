"""Scoring links, face-voice pairs and character retrieval."""
