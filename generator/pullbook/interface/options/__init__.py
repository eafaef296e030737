"""The command-line flags and environment variables that a project reads."""
