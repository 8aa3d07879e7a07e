"""Naming the faces of captioned items whose vectors the user brings."""
