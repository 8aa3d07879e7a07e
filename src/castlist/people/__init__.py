"""From observations and decisions in the catalog to people in the catalog."""
