"""Git history as a source: what landed, which releases have it, and what was reverted."""

from pullbook.history.reader import read_history

__all__ = ["read_history"]
