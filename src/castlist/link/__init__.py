"""The linker: observations and mentions in, people and names out."""
