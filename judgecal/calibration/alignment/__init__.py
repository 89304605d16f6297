"""Proposing better judges from dev labels. Nothing here can reach a workspace: it is handed a sample of dev items."""
