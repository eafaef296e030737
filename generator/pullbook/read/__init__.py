"""Turns saved pages, JSON and notes into records. Bad input is a reading with a problem, never an error."""
