"""From a recording's stored speech to its turns."""
