"""Asking ty, the type checker, what the code's expressions are under one version of a dependency."""
