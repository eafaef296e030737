"""How the pins of one package differ between two commits."""

from collections.abc import Hashable, Iterator, Sequence

from pullbook.stack.choice import FileListing, PackagePins, version_of
from pullbook.stack.dependency import Dependency
from pullbook.stack.steps import as_version

_Lines = Sequence[Dependency]


def bumps(before: PackagePins, after: PackagePins) -> list[tuple[Dependency, Dependency]]:
    """Each pin that has changed in any file, with what it was."""
    sides = [(before.pins, after.pins), *((was, now) for was, now, _ in _files(before, after))]
    pairs = (pair for was, now in sides for pair in _paired(_exact(was), _exact(now)))
    return list({(_source(old), _source(new)): (old, new) for old, new in list(pairs)[::-1]}.values())[::-1]


def is_loosely_changed(before: PackagePins, after: PackagePins) -> bool:
    """Whether a range or a branch has changed, and no more trusted pin says what comes of that."""
    for was, now, listing in _files(before, after):
        if set(map(_source, was)) != set(map(_source, now)) and not (_exact(was) and _exact(now)):
            pins = after.pins if before.pins and after.taken.trust <= listing.trust else ()
            if not pins or all(line.excludes(as_version(pin)) for line in now for pin in pins):
                return True
    return False


def _files(before: PackagePins, after: PackagePins) -> Iterator[tuple[_Lines, _Lines, FileListing]]:
    """What each file said and says. A file that newly has the package takes over from any that had it."""
    former = {listing.file: listing.lines for listing in before.listings}
    kept = {listing.file for listing in after.listings}
    left = [line for file, lines in former.items() if file not in kept for line in lines]
    if not left and not before.pins and after.pins:
        left = before.taken.lines  # as when a lock is added
    for listing in after.listings:
        if was := former.get(listing.file, left):
            yield was, listing.lines, listing


def _paired(was: _Lines, now: _Lines) -> Iterator[tuple[Dependency, Dependency]]:
    """Each version that came or went, with the line on the other side that holds under the same condition."""

    def match(line: Dependency, others: _Lines) -> Dependency:
        return next((other for other in others if other.conditions == line.conditions), others[0])

    if was and now:
        gone = [line for line in was if _source(line) not in map(_source, now)]
        come = [line for line in now if _source(line) not in map(_source, was)]
        yield from ((match(line, gone or was), line) for line in come)
        yield from ((line, match(line, come or now)) for line in gone)


def _exact(lines: _Lines) -> _Lines:
    return [line for line in lines if line.is_exact]


def _source(line: Dependency) -> Hashable:
    """A fork's tag is not the same as its parent's."""
    return version_of(line), line.repository
