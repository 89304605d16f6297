"""Pass rates of a run, and comparisons of two."""
