"""The lines of the user's code that an upgrade breaks. The code is parsed, and never imported or run."""
