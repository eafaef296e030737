"""What breaks between any two releases, packed for assets/breaks.js to select, group and count."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from pullbook.model.interface import ChangeTable, ProjectInterface, TableRow
from pullbook.search.fragments import Credit, Pool, line_of
from pullbook.search.payload import to_json
from pullbook.views import interface as words
from pullbook.views.changes import enclosing, remarks, what_changed

Spans = tuple[int, int]  # from any release in one mask to any in the other


def break_tables(known: ProjectInterface, table: ChangeTable, credit: Credit) -> tuple[bytes, bytes]:
    """Return as JSON what the upgrade view opens with, and what it loads when the fold is opened."""
    public = [row for row in table.rows if row.change.public]
    breaking = [row for row in public if row.change.type != "deprecated"]
    breaks = list(_outermost(breaking))
    deprecations = list(_outermost([row for row in public if row.change.type == "deprecated"]))
    rest = list(_outermost([row for row in table.rows if not row.change.public], breaking))
    inside: defaultdict[str, list[TableRow]] = defaultdict(list)
    for row in table.rows:
        for name in enclosing(row.change):
            inside[name].append(row)

    shown, folded = (_Packer(known, credit, inside) for _ in range(2))
    opening = {
        "releases": table.releases,
        "breaks": shown.rows(breaks),
        "deprecations": shown.rows(deprecations),
        "restTally": shown.tally(rest),
        "limits": [[*upgrade, " ".join(words.limits(report))] for upgrade, report in known.reports.items()],
        "generalLimits": " ".join(words.general_limits(list(known.reports.values()))),
        "noCommit": words.NO_COMMIT,
        "linesShown": words.LINES_SHOWN,
        "mostLines": words.MOST_LINES,
    }
    return to_json(opening | shown.shared()), to_json({"rest": folded.rows(rest)} | folded.shared())


def _outermost(rows: Sequence[TableRow], listed: Sequence[TableRow] = ()) -> Iterator[TableRow]:
    """Keep of each row the upgrades in which it is not part of a wider change, as `words.outermost` does."""
    named: defaultdict[str, list[TableRow]] = defaultdict(list)
    for row in (*rows, *listed):
        named[row.change.qualified].append(row)
    for row in rows:
        left = [(row.old_in, row.new_in)]
        for wider in (each for name in enclosing(row.change) for each in named.get(name, ())):
            if wider.old_in & row.old_in and wider.new_in & row.new_in:
                left = [part for upgrades in left for part in _without(upgrades, wider)]
        yield from (TableRow(row.change, *upgrades) for upgrades in left)


def _without(upgrades: Spans, row: TableRow) -> Iterable[Spans]:
    old, new = upgrades
    if not (old & row.old_in and new & row.new_in):
        return [upgrades]
    return filter(all, [(old & ~row.old_in, new), (old & row.old_in, new & ~row.new_in)])


class _Packer:
    """Writes rows as numbers, which are places in the lists that one file's rows share."""

    def __init__(self, known: ProjectInterface, credit: Credit, inside: dict[str, list[TableRow]]) -> None:
        self._known, self._credit, self._inside = known, credit, inside
        self._pool = Pool()
        self._masks: dict[int, int] = {}
        self._headings: dict[object, int] = {}
        self._heading_lines: list[list[int]] = []
        self._parts: list[tuple[list[list[int]], ...]] = []
        # A name has a row for each of its forms, and most of those say the same.
        self._place_of_parts = cache(self._add_parts)
        self._line = cache(lambda *parts: self._pool.add(line_of(*parts)))
        self._heading = cache(self._add_heading)

    def rows(self, rows: Iterable[TableRow]) -> list[list[object]]:
        """Each row in the order that `select` in assets/breaks.js takes it apart."""
        return [self._row(row) for row in rows]

    def tally(self, rows: Iterable[TableRow]) -> list[list[int]]:
        """How many rows have each pair of masks."""
        counts = Counter((row.old_in, row.new_in) for row in rows)
        return [[*map(self._mask, upgrades), count] for upgrades, count in counts.items()]

    def shared(self) -> dict[str, object]:
        """The lists that the rows refer to. A mask is in hexadecimal, since it may outgrow a JSON number."""
        masks = [f"{mask:x}" for mask in self._masks]
        return {
            "masks": masks,
            "headings": self._heading_lines,
            "parts": self._parts,
            "fragments": self._pool.fragments,
        }

    def _row(self, row: TableRow) -> list[object]:
        change = row.change
        is_raised, size, _ = words.weight([change])
        packed: list[object] = [
            self._mask(row.old_in),
            self._mask(row.new_in),
            self._heading(change.commits, change.is_lost),
            -size if is_raised else size,
            self._line(*what_changed(change)),
            *self._line(change.file),
        ]
        after = self._line(remarks(change))
        has_parts = change.qualified in self._inside
        parts = has_parts and self._place_of_parts(change.qualified, change.file, change.is_module)
        return packed + ([after, parts] if parts else [after] if after else [])

    def _add_parts(self, name: str, file: str, is_module: bool) -> int:
        """Keep a tally of the names that go with a module, and the other files that a change reaches.

        Return their place, counted from 1, or zero if there is nothing to keep.
        """
        rows = self._inside[name]
        names = self.tally(row for row in rows if row.change.type == "removed") if is_module else []
        others = dict.fromkeys((r.old_in, r.new_in, r.change.file) for r in rows if r.change.file != file)
        if not (names or others):
            return 0
        elsewhere = [[self._mask(old), self._mask(new), *self._pool.add([path])] for old, new, path in others]
        self._parts.append((names, elsewhere))
        return len(self._parts)

    def _mask(self, mask: int) -> int:
        return self._masks.setdefault(mask, len(self._masks))

    def _add_heading(self, commits: tuple[str, ...], is_lost: bool) -> int:
        """A heading's place, counted from 1. Zero stands for a change that has no commits."""
        made = self._known.made_by(commits), is_lost
        if made[0] and made not in self._headings:
            self._heading_lines.append(self._pool.add(self._credit(*made)))
            self._headings[made] = len(self._heading_lines)
        return self._headings.get(made, 0)
