"""How much a file may hold, and the way that a reader turns one down."""

MEGABYTE = 2**20
PAGE_BYTES = 64 * MEGABYTE
TEXT_LINES = 500_000
NOTE_BYTES = MEGABYTE
JSON_BYTES = 1024 * MEGABYTE  # after unzipping
JSON_OBJECT_CHARACTERS = 256 * MEGABYTE  # lists are streamed, but an object is held whole
JSON_DEPTH = 100
HTML_DEPTH = 2_000


class UnreadableError(Exception):
    """A file yields nothing more. The message gives the cause and the next step, but not the file."""


def too_large(what: str, limit: int, advice: str) -> UnreadableError:
    return UnreadableError(f"this is larger than the {limit // MEGABYTE:,} MB that {what} may be. {advice}")
