"""One thin adapter for each eval runner."""
