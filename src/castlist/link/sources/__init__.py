"""Texts to candidates: who in a file each name may be, and why. `table` lists the sources."""
