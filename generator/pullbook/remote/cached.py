"""The places of clones in the user's cache. A damaged one is removed, since it can be had again."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pullbook.cache.keys import digest
from pullbook.history.git.clone import GitError
from pullbook.remote import RemoteError
from pullbook.remote.git import remove_tree
from pullbook.support.files import locked


@contextmanager
def cached_clone(cache: Path, name: str, source: str) -> Iterator[Path]:
    """Yield a clone's place, which no other process then uses. The case of the two texts does not count."""
    plain = re.sub(r"[^a-z0-9_-]", "_", name.lower())[:40]
    path = cache / "clones" / f"{plain}-{digest(name.lower(), source.lower()).hex()[:16]}.git"
    with locked(path.with_suffix(".lock"), "check", wait=True):
        packs = (*path.glob("objects/pack/pack-*.pack"), *path.glob("objects/pack/pack-*.idx"))
        if not all(map(_is_sound, packs)):  # git would take a damaged file for one that is missing
            remove_tree(path)
        try:
            yield path
        except GitError:
            remove_tree(path)
            raise RemoteError(f"git could not read the cached clone of {name}. Run again.") from None


def _is_sound(file: Path) -> bool:
    """A pack and its index each end in their own hash, which is as long as the one in their name."""
    size, data = len(file.stem.removeprefix("pack-")) // 2, memoryview(file.read_bytes())
    return hashlib.new("sha1" if size == 20 else "sha256", data[:-size]).digest() == data[-size:]
