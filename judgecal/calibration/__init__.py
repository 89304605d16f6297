"""From labels and verdicts to a report and a decision."""
