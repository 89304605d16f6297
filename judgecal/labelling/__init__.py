"""Which items people label, and the gold that their labels settle into."""
