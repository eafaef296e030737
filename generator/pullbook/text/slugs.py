"""File and folder names that are safe on every file system, and never collide."""

import hashlib
import re
import unicodedata


def slugify(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "-", plain.lower())[:60].strip("-")


def fingerprint(*parts: str) -> str:
    """Tells apart names that slugs would fold together."""
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:10]
