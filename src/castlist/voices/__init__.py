"""Finding and embedding speech."""
