"""The values that pass between the code and its dependency: tuples, keys and choices."""
