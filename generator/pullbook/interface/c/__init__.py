"""The functions that a project's installed C headers declare."""
