"""The `castlist` command: parse, call, show."""
