"""A patch file, cut into hunks. Git judges them, so nothing here says whether one is well made."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pullbook.interface.revision import Revision

_NAMES = re.compile(r'--- "?([^\t\n"]+).*\n\+\+\+ "?([^\t\n"]+).*\n')
_RANGES = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_OCTAL = re.compile(rb"\\([0-3][0-7]{2})")  # as git spells each byte of `café.py`


class Hunk(NamedTuple):
    """One run of changed lines, with its context."""

    names: tuple[str, ...]  # of its file, before and after, as the patch spells them
    line: int  # in the patch, from 1
    lines: tuple[str, ...]  # from its `@@` on, without their ends
    start: int  # in the old file, or 0 if it makes the file

    def text(self, mark: str) -> str:
        """The lines that it needs for "-", and those that it leaves for "+"."""
        kept = (line for line in self.lines[1:] if line[:1] in ("", " ", mark))
        return "".join(line[1:].removesuffix("\r") + "\n" for line in kept)

    def fits(self, text: str) -> bool:
        """Whether a file has the lines that it needs. It spares starting git for each commit."""
        needed, whole = self.text("-"), text.removesuffix("\n") + "\n"
        if not needed:
            return not text
        is_last = self.lines[-1][:1] not in ("", " ")  # with no context after it, it must end the file
        if (self.start == 1 and not whole.startswith(needed)) or (is_last and not whole.endswith(needed)):
            return False
        return f"\n{needed}" in f"\n{whole}"

    def applied(self, text: str) -> str:
        """A file with this change, if it has the lines for that."""
        return text.replace(self.text("-"), self.text("+"), 1) if self.start else text or self.text("+")

    def patch(self, path: str) -> bytes:
        """A patch of this hunk alone."""
        return "\n".join([f"--- a/{path}", f"+++ b/{path}", *self.lines, ""]).encode(errors="surrogateescape")


class Placing(NamedTuple):
    """How the names in a patch become the paths of a repository."""

    stripped: int  # folders, from their start
    root: str  # what is then put before them, for a patch of the installed package

    @property
    def options(self) -> tuple[str, ...]:
        """What tells `git apply` the same."""
        return f"-p{self.stripped}", f"--directory={self.root}"

    def path_of(self, hunk: Hunk, revision: Revision) -> str:
        """The file that a hunk edits or makes."""
        paths = [self.root + "/".join(name.split("/")[self.stripped :]) for name in hunk.names]
        return next(filter(revision.has_file, paths), paths[-1])


def placing_of(hunks: Sequence[Hunk], beside: Sequence[Hunk], revision: Revision) -> Placing | None:
    """The first by which a commit has every file that a patch edits, unless a patch makes that."""
    made = {hunk.names[-1] for hunk in (*hunks, *beside) if not hunk.start}
    edits = [hunk for hunk in hunks if hunk.start]
    edits = [hunk for hunk in edits if hunk.names[-1] not in made] or edits
    depths = range(edits[0].names[0].count("/") + 1) if edits else ()
    placings = (Placing(depth, root) for depth in depths for root in ("", *revision.layout.roots))
    return next((p for p in placings if all(revision.has_file(p.path_of(h, revision)) for h in edits)), None)


def patch_text(data: bytes) -> str:
    """A patch with every byte kept. A CRLF is the patched file's own, unless every line has one."""
    text = data.decode("utf-8-sig", "surrogateescape")
    return text.replace("\r\n", "\n") if text.count("\r\n") == text.count("\n") else text


def hunks_in(patch: str) -> Iterator[Hunk]:
    """Every hunk, whatever text lies between them."""
    lines, names, end = patch.split("\n"), tuple[str, ...](), 0
    for number, line in enumerate(lines):
        if number < end:
            continue
        if named := _NAMES.match("\n".join([*lines[number : number + 2], ""])):
            names = tuple(map(_unquoted, named.groups()))
        elif names and (ranges := _RANGES.match(line)):
            (start, old, new), end = map(int, ranges.groups("1")), number + 1
            while end < len(lines) and (old > 0 or new > 0 or lines[end].startswith("\\")):
                old -= lines[end][:1] in ("", " ", "-")
                new -= lines[end][:1] in ("", " ", "+")
                end += 1
            yield Hunk(names, number + 1, tuple(lines[number:end]), start)


def _unquoted(name: str) -> str:
    raw = _OCTAL.sub(lambda escape: bytes([int(escape[1], 8)]), name.encode(errors="surrogateescape"))
    return raw.decode(errors="surrogateescape")
