"""Everything that one page shows, as a frozen value. Its digest is the page's cache key."""
