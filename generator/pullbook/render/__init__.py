"""Turn entries into Markdown, feeds and data."""
