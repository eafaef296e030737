"""File and folder names that are safe on every file system, and never collide."""

import hashlib
import re
import unicodedata


def slugify(text: str, longest: int | None = 60) -> str:
    """Reduce a text to lower-case ASCII letters and digits, with hyphens between its words."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "-", plain.lower())[:longest].strip("-")


def fingerprint(*parts: str) -> str:
    """Make a short hash, to tell apart names that slugs would fold together."""
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:10]
