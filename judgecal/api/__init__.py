"""The public functions that `judgecal` exports."""
