"""What a project's packaging files say that it ships and requires."""
