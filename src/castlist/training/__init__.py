"""From a catalog or a pair list to arrays, and from arrays to a joint model."""
