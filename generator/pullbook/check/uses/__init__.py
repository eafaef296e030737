"""The places where the user's code depends on a name, a flag or a variable."""
