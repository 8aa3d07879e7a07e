"""Decoding pictures, video and sound, and reading their metadata."""
