"""From commits to changes: their copies and reverts, and the releases that have each."""
