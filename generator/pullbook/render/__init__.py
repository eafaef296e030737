"""Turn views into Markdown and feeds, and entries into data and terminal text."""
