"""Shell scripts, parsed by tree-sitter and never run."""
