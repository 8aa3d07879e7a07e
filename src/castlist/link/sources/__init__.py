"""Texts to candidates: who in a file each name may be, and the prior on that."""
