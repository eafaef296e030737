"""File and folder names that are safe on every file system, and never collide."""

import hashlib
import re
import unicodedata

from pullbook.model import GITHUB, Key


def slugify(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "-", plain.lower())[:60].strip("-")


def fingerprint(*parts: str) -> str:
    """Tells apart names that slugs would fold together."""
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:10]


def entry_name(key: Key) -> str:
    """`2376-nvidia.transformerengine`. An owner has no dots, so the name can be read back one way only."""
    lead = str(key.number) if key.number or not key.repo else f"commit-{key.mark[:12]}"
    if not key.repo:
        return f"{lead}.{fingerprint(key.host, key.mark)}-{slugify(key.mark) or 'untitled'}"
    # Windows drops a final dot from a folder's name, which this becomes with directory URLs.
    if key.host != GITHUB or key.repo.endswith("."):
        return f"{lead}.{fingerprint(key.host, key.repo)}-{slugify(key.repo)}"
    return f"{lead}-{key.repo.replace('/', '.')}"
