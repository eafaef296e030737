"""Releases: which tags they are, their order, and what differs between two of them."""
