"""Asking a model: what is sent, how fast, and what is made of each reply or fault."""
