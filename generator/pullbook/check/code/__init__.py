"""The user's code, which is parsed and never run."""
