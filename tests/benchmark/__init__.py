"""`make bench`: Pullbook and its peers, timed in one run. docs/development/performance.md has the method."""
