"""`make bench`: Pullbook and its peers, timed in one run. docs/performance.md has the method."""
