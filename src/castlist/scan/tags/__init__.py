"""Face tags: which face each one means, and what other tools have changed in them."""
