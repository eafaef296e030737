"""Sentences as data, each fragment of them stored once in a file. assets/fragments.js reads them."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from pullbook.model import Catalog, Repository
from pullbook.model.interface import MadeBy, ProjectInterface
from pullbook.output.ledger import view_digest
from pullbook.views.interface import made_by_whom, on_both
from pullbook.views.parts import Code, Inline, Joined, PageLink, WebLink, as_text

# Text, (code,), or a link: (label, its address on GitHub) and, if it has one, its page on the site.
Fragment = str | tuple[str, ...]
Line = tuple[Fragment, ...]
Credit = Callable[[tuple[MadeBy, ...], bool], Line]


class Pool:
    """The distinct fragments of one file."""

    def __init__(self) -> None:
        self._places: dict[Fragment, int] = {}

    def add(self, line: Iterable[Fragment]) -> list[int]:
        """Return the place of each of a line's fragments."""
        return [self._places.setdefault(fragment, len(self._places)) for fragment in line]

    @property
    def fragments(self) -> list[Fragment]:
        """The distinct fragments, in the order of their places."""
        return list(self._places)


class Linker:
    """Writes the sentences that name a repository's entries, with both addresses of each link."""

    def __init__(self, catalog: Catalog, repository: Repository, url_of: Callable[[str], str]) -> None:
        self.name_entry, self._url_of = on_both(catalog, repository), url_of
        self.repository, self._interface = repository, catalog.interfaces.get(repository.key)

    def line(self, sentence: Inline) -> Line:
        """Flatten a sentence whose entries were named by `name_entry`."""
        return _merged(
            (*_fragment(leaf.label), self._url_of(leaf.path))
            if isinstance(leaf, PageLink)
            else _fragment(leaf)
            for leaf in _leaves(sentence)
        )

    @cached_property
    def changes_digest(self) -> bytes:
        """A digest of the interface's changes and their headings, which most new commits leave alone."""
        known = self._interface or ProjectInterface({})
        changes = [row.change for row in known.table.rows] if known.table else []
        changes += (change for report in known.reports.values() for change in report.changes)
        commits = dict.fromkeys(commit for change in changes for commit in change.commits)
        makers = [(maker, self.name_entry(maker)) for commit in commits for maker in known.made_by((commit,))]
        return view_digest((known.table, list(known.reports.items()), makers, self._url_of("a.md")))

    def credit(self, entries: tuple[MadeBy, ...], is_lost: bool) -> Line:
        """The heading for some entries."""
        return self.line(made_by_whom(entries, is_lost, self.name_entry))


def line_of(*parts: Inline) -> Line:
    """Flatten a sentence that has no links to the site's pages."""
    return _merged(_fragment(leaf) for part in parts for leaf in _leaves(part))


def _leaves(part: Inline) -> Iterator[Inline]:
    if not isinstance(part, Joined):
        yield part
        return
    for place, inner in enumerate(part.parts):
        if place:
            yield part.separator
        yield from _leaves(inner)


def _fragment(leaf: Inline) -> Fragment:
    if isinstance(leaf, WebLink):
        return as_text(leaf), leaf.url
    return (leaf.text,) if isinstance(leaf, Code) else as_text(leaf)


def _merged(fragments: Iterable[Fragment]) -> Line:
    line: list[Fragment] = []
    for fragment in filter(None, fragments):
        if isinstance(fragment, str) and line and isinstance(last := line[-1], str):
            line[-1] = last + fragment
        else:
            line.append(fragment)
    return tuple(line)
