"""Fitting the head that finds people on top of the default name tagger's encoder."""
