"""The patch files in the user's code, which are applied to a dependency when it is built."""
