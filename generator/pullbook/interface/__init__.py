"""A project's interface, read from git without running it, and what changes in it between two commits.

`project.Interface` answers the questions, with the values in `changes`.
"""
