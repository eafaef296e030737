"""What each commit changed: its paths, and a fingerprint of its patch. Both are kept by commit."""

import functools
import hashlib
import re
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from pullbook.cache.keys import digest
from pullbook.cache.store import Cache
from pullbook.history.git import objects
from pullbook.history.git.clone import Clone, GitError
from pullbook.history.git.graph import Graph
from pullbook.progress import Progress
from pullbook.support.workers import map_batches

LARGEST_FILE = 2_000_000  # bytes; a commit that changes a larger file has its paths read, but not its patch
LONG_PATCH = 30  # lines; so many are not written twice by chance
_BATCH = 400
_MANY_FILES = 4  # from here on, it is cheaper to weigh one file than to read the patch
_SPACE = b" \t\n\r\v\f"
# What a version bump or a toggled flag changes: 1.2.0rc1, True, ON
_SETTING = re.compile(
    rb"\.?(?:dev|rc|post|pre)\d*\b|\d+(?:[ab]\d+)?\.?|\b(?:true|false|on|off|yes|no)\b", re.IGNORECASE
)
# index 1a2b3c4..5d6e7f8 100644
_BLOBS = re.compile(rb"^index (\w+)\.\.(\w+)", re.MULTILINE)
_ADDED, _REMOVED, _AROUND = (re.compile(rb"\n%s(.*)" % sign) for sign in (rb"\+", b"-", b" "))


class Patch(NamedTuple):
    """A patch by its lines alone, so that their numbers, order and indentation drop out."""

    net: int  # of the lines added, less those removed; a revert's is the negative
    context: frozenset[int]  # the lines around them; kept only for a patch that is not long
    size: int  # lines added and removed
    is_trivial: bool  # only numbers and switches differ


class _Changed(NamedTuple):
    paths: tuple[str, ...]
    has_blobs: bool  # the clone has both sides of every file
    is_small: bool  # and none is too large to read
    blobs: bytes  # a digest of each file's two sides; commits that share it share their patch
    weight: int | None = None  # see `_weight`; read only if another commit changes the same paths
    patch: Patch | None = None  # read only if another commit may have it too, or its inverse


@dataclass(frozen=True, slots=True)
class Contents:
    """By each commit's position in the graph. A commit whose trees the clone lacks has no paths."""

    paths: dict[int, tuple[str, ...]]
    patches: dict[int, Patch]
    readable: frozenset[int]  # those whose files are all there, and small enough
    unread: int | None  # commits whose files the clone lacks; None if it lacks them all
    changes: Mapping[int, Sequence[objects.FileChange]]  # of those that git had to be asked about


NO_CONTENTS = Contents({}, {}, frozenset(), None, {})


def read_contents(
    clone: Clone, graph: Graph, landed_by: Mapping[int, int], name: str, progress: Progress, cache: Cache
) -> Contents:
    """Read what these commits changed, as far as the clone has it. Only new ones cost any time.

    `landed_by` gives each commit's merge, or the commit itself if it has none.
    """
    objects_then, kept = cache.get("contents", tuple[int, dict[str, _Changed]]) or (0, {})
    if (objects_now := clone.count_objects()) < objects_then:  # it may have lost files that were read
        kept = {}
    cut_off = _cut_off(clone, graph)
    ids = {position: graph.commits[position].id for position in landed_by if position not in cut_off}
    known = {p: kept[commit] for p, commit in ids.items() if commit in kept and kept[commit].has_blobs}
    progress(f"Reading the paths of {name}", 0, None)
    changes = _read_changes(clone, graph, [position for position in reversed(ids) if position not in known])
    known |= _described(clone, changes)
    known |= _weighed(clone, graph, known, landed_by, changes)
    patches = {commit.blobs: commit.patch for commit in known.values() if commit.patch}
    alike = _alike(known, landed_by, lambda commit: (commit.paths, commit.weight))
    unread = {known[p].blobs: p for p in alike if known[p].blobs not in patches}
    # By their paths, since git is quicker with the versions of a file that it has just read.
    wanted = sorted(unread.values(), key=lambda p: known[p].paths)

    def read_batch(batch: Sequence[int]) -> dict[bytes, Patch]:
        diffs = objects.patches(clone, [graph.step(position) for position in batch])
        return {known[p].blobs: _fingerprint(diff) for p, diff in zip(batch, diffs, strict=True)}

    for number, batch in enumerate(map_batches(read_batch, wanted, _BATCH), 1):
        patches |= batch
        progress(f"Reading the patches of {name}", min(number * _BATCH, len(wanted)), len(wanted))
    known |= {p: known[p]._replace(patch=patches[known[p].blobs]) for p in alike if not known[p].patch}
    if new := {ids[p]: commit for p, commit in known.items() if kept.get(ids[p]) != commit}:
        cache.put("contents", (objects_now, kept | new))
    if not any(commit.paths for commit in known.values()):  # a history can be published with empty trees
        return NO_CONTENTS
    read = sum(commit.has_blobs for commit in known.values())
    return Contents(
        {position: commit.paths for position, commit in known.items()},
        {position: commit.patch for position, commit in known.items() if commit.patch},
        frozenset(position for position, commit in known.items() if commit.is_small),
        len(landed_by) - read if any(c.has_blobs and c.paths for c in known.values()) else None,
        changes,
    )


def _cut_off(clone: Clone, graph: Graph) -> set[int]:
    """The commits whose parents a shallow clone lacks. Git would say that they added every file."""
    if not clone.is_shallow():
        return set()
    firsts = {position: commit.id for position, commit in enumerate(graph.commits) if not commit.parents}
    with objects.BlobReader(clone, LARGEST_FILE) as reader:
        texts = {position: reader.read(commit) or b"" for position, commit in firsts.items()}
    return {position for position, text in texts.items() if text.partition(b"\n")[2].startswith(b"parent ")}


def _read_changes(
    clone: Clone, graph: Graph, positions: Sequence[int]
) -> dict[int, list[objects.FileChange]]:
    """What each commit changed, if the clone has the trees that show it."""

    def trees(position: int) -> tuple[str | None, str]:
        parents = graph.parents[position]
        return graph.commits[parents[0]].tree if parents else None, graph.commits[position].tree

    def compare(positions: Sequence[int]) -> dict[int, list[objects.FileChange]]:
        return dict(zip(positions, objects.file_changes(clone, map(graph.step, positions)), strict=False))

    roots = objects.sizes(clone, {tree for position in positions for tree in trees(position) if tree})
    positions = [p for p in positions if all(tree in roots for tree in trees(p) if tree)]
    with suppress(GitError):
        return compare(positions)
    # Git ends at a missing folder, so the commits that need one are found first.
    present = objects.every_object(clone) | roots.keys()
    with objects.BlobReader(clone, LARGEST_FILE) as blobs:
        reader = objects.TreeReader(blobs)
        return compare([position for position in positions if reader.can_compare(*trees(position), present)])


def _described(clone: Clone, changes: Mapping[int, Sequence[objects.FileChange]]) -> dict[int, _Changed]:
    blobs = {p: [blob for f in files for blob in (f.old, f.new) if blob] for p, files in changes.items()}
    sizes = objects.sizes(clone, {blob for sides in blobs.values() for blob in sides})
    shown = functools.cache(objects.shown)  # one string for each path, however many commits change it
    return {
        position: _Changed(
            tuple(sorted(shown(file.path) for file in files)),
            all(blob in sizes for blob in blobs[position]),
            all(sizes.get(blob, LARGEST_FILE) < LARGEST_FILE for blob in blobs[position]),
            digest(files),
        )
        for position, files in changes.items()
    }


def _alike(
    known: Mapping[int, _Changed], landed_by: Mapping[int, int], key: Callable[[_Changed], Hashable]
) -> list[int]:
    """The readable commits that share their key with another, oldest first."""
    # A large commit is not read merely because its merge does the same.
    distinct = {
        (key(c), c.blobs, landed_by[p] if len(c.paths) >= _MANY_FILES else p) for p, c in known.items()
    }
    counts = Counter(shared for shared, *_ in distinct)
    return [p for p, c in sorted(known.items()) if c.is_small and c.paths and counts[key(c)] > 1]


def _weighed(
    clone: Clone,
    graph: Graph,
    known: Mapping[int, _Changed],
    landed_by: Mapping[int, int],
    changes: Mapping[int, Sequence[objects.FileChange]],
) -> dict[int, _Changed]:
    """Weigh the larger commits that change the same paths as another."""
    alike = _alike(known, landed_by, lambda commit: commit.paths)
    wanted = [p for p in alike if known[p].weight is None and len(known[p].paths) >= _MANY_FILES]
    changes = {**changes, **_read_changes(clone, graph, [p for p in wanted if p not in changes])}
    with objects.BlobReader(clone, LARGEST_FILE) as reader:
        return {p: known[p]._replace(weight=_weight(reader, changes.get(p, ()))) for p in wanted}


def _weight(reader: objects.BlobReader, files: Sequence[objects.FileChange]) -> int:
    """By how much one of the files grew or shrank, without white space. Equal patches agree in this."""
    sides = files[len(files) // 2][1:3] if files else (None, None)
    old, new = (len((reader.read(blob) or b"").translate(None, _SPACE)) if blob else 0 for blob in sides)
    return abs(new - old)


def is_trivial(added: Collection[bytes], removed: Collection[bytes]) -> bool:
    """Whether two sets of lines differ only in numbers and switches."""
    if len(added) != len(removed):
        return False
    return sorted(_SETTING.sub(b"", line) for line in added) == sorted(_SETTING.sub(b"", r) for r in removed)


def _fingerprint(diff: bytes) -> Patch:
    net = size = 0
    trivial = True
    sections = [section.partition(b"\n@@") for section in diff.split(b"\ndiff --git ")[1:]]
    for header, _, hunks in sections:
        path = header.partition(b"\n")[0]
        added, removed = _stripped(_ADDED, hunks), _stripped(_REMOVED, hunks)
        if b"\nBinary files " in header and (blobs := _BLOBS.search(header)):
            removed, added = [blobs[1]], [blobs[2]]
        if not set(added).isdisjoint(removed):
            balance = Counter(added)
            balance.subtract(removed)
            added, removed = list(balance.elements()), list((-balance).elements())
        net += _hash(path, added) - _hash(path, removed)
        size += len(added) + len(removed)
        trivial = trivial and is_trivial(added, removed)
    around = (line for *_, hunks in sections if size < LONG_PATCH for line in _stripped(_AROUND, hunks))
    return Patch(net, frozenset(zlib.crc32(line) for line in around if len(line) > 3), size, trivial)


def _stripped(pattern: re.Pattern[bytes], hunks: bytes) -> list[bytes]:
    return list(filter(None, map(bytes.strip, pattern.findall(hunks))))


def _hash(path: bytes, lines: list[bytes]) -> int:
    return int.from_bytes(hashlib.blake2b(b"\n".join([path, *sorted(lines)]), digest_size=8).digest())
