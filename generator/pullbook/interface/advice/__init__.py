"""What to write after a change, from the evidence in the project's own history."""
