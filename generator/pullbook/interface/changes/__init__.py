"""How an interface changes over time, and which commits changed it."""
