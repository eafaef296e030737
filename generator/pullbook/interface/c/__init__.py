"""What a project in C offers: the names in its installed headers, and its environment variables."""
