"""Decide what kind of change an entry is, and keep the reason."""

from pullbook.assemble.kinds.decide import classify

__all__ = ["classify"]
