"""From an item to a verdict."""
