"""Clusters to people, and their names."""
