"""Turns saved pages, JSON and notes into records. Bad input is a reading with a problem, never an error."""

from pullbook.read.files import read_bytes, read_file
from pullbook.read.folder import read_seeds

__all__ = ["read_bytes", "read_file", "read_seeds"]
