"""Decide what kind of change an entry is, and keep the reason."""
