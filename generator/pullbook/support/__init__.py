"""Plumbing that knows nothing of pull requests: safe writes, locks, workers and lazy patterns."""
