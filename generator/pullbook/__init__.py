"""Pullbook turns GitHub pull requests into a searchable changelog site."""
