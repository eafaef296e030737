"""Digests of what a value was made from, and of the code that made it."""

import hashlib
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

# The libraries that can change a kept value: those that read the inputs, and those that write the pages.
_LIBRARIES = (
    "beautifulsoup4", "chardet", "docutils", "jinja2", "markdownify", "markupsafe", "msgspec", "nh3",
    "packaging", "pathspec", "pydantic", "pygments", "pymdown-extensions", "pyromark", "pyyaml", "selectolax",
    "soupsieve", "tomli", "tree-sitter", "tree-sitter-bash", "tree-sitter-c", "tree-sitter-python", "ty",
)  # fmt: skip
_NOT_SOURCE = (".css", ".js")  # these are only copied


def digest(*parts: object) -> bytes:
    """Hash values by their `repr`, which must show all that they hold."""
    return digest_bytes(repr(parts).encode())


def digest_bytes(data: bytes) -> bytes:
    """Hash bytes."""
    return hashlib.blake2b(data, digest_size=16).digest()


@cache
def code_version() -> bytes:
    """A digest of Pullbook's source and its libraries' versions, however they were installed."""
    package = Path(__file__).parent.parent
    files = (file for file in package.rglob("*") if file.parent.name != "__pycache__" and file.is_file())
    sources = sorted(
        (file.relative_to(package).as_posix(), digest_bytes(file.read_bytes()))
        for file in files
        if file.suffix not in _NOT_SOURCE
    )
    return digest(sys.version_info, list(map(version, _LIBRARIES)), sources)
