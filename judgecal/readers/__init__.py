"""Users' files to items, labels and verdicts."""
