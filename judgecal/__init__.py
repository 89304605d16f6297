"""Make an LLM judge earn its place."""
