"""How much a file may hold, and the way that a reader turns one down."""

MEGABYTE = 2**20
PAGE_BYTES = 64 * MEGABYTE
TEXT_LINES = 500_000
NOTE_BYTES = MEGABYTE
JSON_BYTES = 1024 * MEGABYTE  # after unzipping
JSON_OBJECT_BYTES = 256 * MEGABYTE  # a list is parsed an item at a time, but an object whole
JSON_DEPTH = 100
HTML_DEPTH = 2_000

GH_COMMAND = "gh pr list --state all --json url,number,title,state,isDraft,author,mergedAt,labels,body"
OUT_OF_MEMORY = "there is not enough memory to read this. Split it into smaller files, or free some memory."


class UnreadableError(Exception):
    """A file yields nothing more. The message gives the cause and the next step, but not the file."""


def check_size(size: int, what: str, limit: int, advice: str) -> None:
    """Raise the error for a file that is over its limit, if it is."""
    if size > limit:
        megabytes = limit // MEGABYTE
        raise UnreadableError(f"this is larger than the {megabytes:,} MB that {what} may be. {advice}")
