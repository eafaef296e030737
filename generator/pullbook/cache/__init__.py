"""The one store of what was worked out. It holds data alone, and losing any of it only costs time."""
