"""From files on disk to observations in the catalog."""
