"""The catalog's SQLite file."""
