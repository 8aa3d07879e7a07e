"""Builds the models that tests and benchmarks run on. The installed product never uses this."""
