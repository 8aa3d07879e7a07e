"""Frozen value types and errors that every layer shares."""
