"""The releases that `sync` found on GitHub, as it stores them."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from pullbook.support.files import write_atomically


def read_published(file: Path) -> dict[str, str]:
    """Each tag's text. A missing or damaged file holds nothing, and the next `sync` writes it again."""
    try:
        return msgspec.json.decode(file.read_bytes(), type=dict[str, str]) if file.is_file() else {}
    except (OSError, ValueError):
        return {}


def write_published(file: Path, bodies: Mapping[str, str]) -> None:
    """Store each tag's text, the newest first."""
    write_atomically(file, msgspec.json.format(msgspec.json.encode(bodies)) + b"\n")
