"""The names that Python source offers, and what each leads to."""
