"""Plumbing that knows nothing of pull requests: safe writes, locks, workers, globs and paths."""
