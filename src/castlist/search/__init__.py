"""Finding people by name, picture or sound."""
