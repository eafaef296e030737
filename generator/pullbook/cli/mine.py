"""What `pullbook log --mine` prints."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from pullbook.assemble.select import pin_rank
from pullbook.cli.common import say, say_json, tell_user
from pullbook.model import Catalog, Entry, Key
from pullbook.model.own_code import Touch, TouchTrace
from pullbook.releases.compare import in_pin
from pullbook.render.changelog_file import upgrade_notes
from pullbook.render.data import entries_csv, entry_json
from pullbook.render.terminal import log_lines
from pullbook.text.english import count, some
from pullbook.views.upgrade import EntryItem, UpgradeSection

TOUCHES_NAMED = 3

_PINNED = ("Fixes that your pin lacks", "Other changes that your pin lacks", "Changes that your pin has")
_UNPINNED = ("Fixes", "Other changes")

_Touches = Mapping[Key, Sequence[Touch]]


def tell_of_gaps(traces: Sequence[TouchTrace], entries: Sequence[Entry], catalog: Catalog) -> None:
    """Say what was not traced, of the repositories and the entries that were asked for."""
    keys = {entry.key for entry in entries}
    pinned = {r.repo for r in catalog.repositories if (pin := catalog.pins.get(r.key)) and pin.ref}
    for trace in traces:
        if trace.is_traced and trace.repo not in pinned:
            tell_user("notice", f"{trace.repo} has no pin, so your code was read against {trace.at}.")
        if trace.is_traced and not trace.is_used:
            tell_user("notice", f"no use of a definition of {trace.repo} was found in your code.")
    for gap in dict.fromkeys(gap for trace in traces for gap in trace.unchecked_for(keys)):
        tell_user("warning", f"not traced: {gap}")
    if outside := sum(entry.releases is None for entry in entries):
        tell_user("notice", f"{count(outside, 'entry', 'entries')} not traced, since no history has them.")
    is_listed = any(key in keys for trace in traces for key in trace.touches)
    if entries and not is_listed and any(trace.is_used for trace in traces):
        tell_user("notice", "no entry that was traced changes what your code reaches.")


def print_touching(entries: Sequence[Entry], touches: _Touches, form: str, catalog: Catalog) -> None:
    """Print some entries with their touches. The fixes that a pin lacks come first."""
    entries = sorted(entries, key=lambda entry: pin_rank(entry, catalog))
    if form == "json":
        say_json([entry_json(entry) | _own_json(entry, touches[entry.key], catalog) for entry in entries])
    elif form == "csv":
        cells = ([in_pin(e, catalog) or "", "; ".join(_spelt(touches[e.key]))] for e in entries)
        rows = zip(_csv_rows(entries), [["in_pin", "touches"], *cells], strict=True)
        csv.writer(table := io.StringIO(), lineterminator="\n").writerows([*row, *own] for row, own in rows)
        say(table.getvalue().removesuffix("\n"))
    elif form == "markdown":
        sections = [UpgradeSection("Changes to the code that you use", 1, None if entries else "No entries.")]
        for heading, members in _ranks(entries, catalog):
            items = [EntryItem(entry, _said(touches[entry.key])) for entry in members]
            sections.append(UpgradeSection(heading, 2, items=items))
        say(upgrade_notes([sections]))
    elif entries:
        lines = dict(zip((entry.key for entry in entries), log_lines(entries), strict=True))
        blocks = (
            "\n".join([heading, *(f"{lines[e.key]}\n    {_said(touches[e.key])}" for e in members)])
            for heading, members in _ranks(entries, catalog)
        )
        say("\n\n".join(blocks))


def _ranks(entries: Sequence[Entry], catalog: Catalog) -> Iterator[tuple[str, list[Entry]]]:
    for rank, group in groupby(entries, lambda entry: pin_rank(entry, catalog)):
        members = list(group)
        yield (_PINNED if all(in_pin(entry, catalog) for entry in members) else _UNPINNED)[rank], members


def _csv_rows(entries: Sequence[Entry]) -> Iterator[list[str]]:
    text = entries_csv(entries)
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    return csv.reader(io.StringIO(text, newline=""))


def _own_json(entry: Entry, touches: Sequence[Touch], catalog: Catalog) -> dict[str, object]:
    return {"in_pin": in_pin(entry, catalog), "touches": [touch._asdict() for touch in touches]}


def _said(touches: Sequence[Touch]) -> str:
    return f"changes {some(_spelt(touches), TOUCHES_NAMED)}"


def _spelt(touches: Sequence[Touch]) -> list[str]:
    return [f"{name} (through {caller})" if caller else name for name, caller in touches]
