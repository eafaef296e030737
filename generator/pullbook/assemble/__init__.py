"""Merge records, notes and histories into entries."""
