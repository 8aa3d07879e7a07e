"""The networks of the papers, from pixels, sound or vectors. Each ends in `embedding`."""
