"""Finding, embedding and following faces."""
