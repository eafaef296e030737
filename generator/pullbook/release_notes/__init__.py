"""What a project's maintainers wrote about each release."""
