"""What a commit's message says, and who wrote it."""
