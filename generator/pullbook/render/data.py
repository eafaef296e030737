"""Records and entries as JSON and CSV. `static/entries.schema.json` describes the JSON."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec

from pullbook.model import Catalog, Entry, Key, Link, Project, Record, Verdict
from pullbook.model.advice import Advice
from pullbook.model.edits import Edit
from pullbook.model.interface import Conflict, Finding, FoundName, InterfaceChange
from pullbook.model.steps import Steps
from pullbook.model.unchecked import Unchecked
from pullbook.release_notes.gathered import gather_notes
from pullbook.releases.compare import Comparison
from pullbook.support.workers import map_batches
from pullbook.text.contacts import public_description
from pullbook.views.addresses import SCHEMA
from pullbook.views.comparison import caveats_of
from pullbook.views.interface import limits

_PLAIN_KEYS = (
    "host", "repo", "private", "number", "title", "state", "state_reason", "author", "merged_by",
    "author_name", "base", "head", "head_repo", "fork_of", "commits", "commit", "created_at", "updated_at",
    "merged_at", "closed_at", "labels", "body", "url", "reviewers", "checks_summary", "checks_commit",
)  # fmt: skip
_LINK_KEYS = ("type", "host", "repo", "number", "commit", "certain", "evidence")
_CHANGE_KEYS = (
    "type", "name", "qualified", "file", "old", "new", "public", "certain", "evidence", "doubt", "under",
    "moved_to", "is_renamed", "is_lost",
)  # fmt: skip
_UPGRADE_KEYS = (
    "repo", "from", "to", "from_commit", "to_commit", "gained", "lost", "interface", "watched", "conflicts",
    "caveats", "uses_checked", "newest_safe", "steps", "notes", "without_notes", "unmentioned",
)  # fmt: skip
_NOT_IN_CSV = ("body", "note", "links", "interface")
_FORMULA_STARTS = ("=", "+", "-", "@")

_plain_values = attrgetter(*_PLAIN_KEYS)
_compact = msgspec.json.Encoder().encode


def record_json(record: Record) -> dict[str, Any]:
    """Return a record as JSON values."""
    data = dict(zip(_PLAIN_KEYS, _plain_values(record), strict=True))
    data["checks"] = record.checks and [asdict(check) for check in record.checks]
    data["deployments"] = record.deployments and [asdict(group) for group in record.deployments]
    data["files"] = record.files
    return data


def entry_json(entry: Entry) -> dict[str, Any]:
    """Return an entry as JSON values."""
    return record_json(entry.facts) | {
        "project": entry.project.name,
        "kind": entry.verdict.kind,
        "kind_reason": entry.verdict.reason,
        "kind_probable": entry.verdict.probable,
        "components": entry.components,
        "followed": entry.followed,
        "note": entry.note,
        "sources": entry.sources,
        "path": entry.path,
        "releases": entry.releases,
        "first_release": entry.first_release,
        "reverted": entry.reverted,
        "links": [_link_json(link) for link in entry.links],
        "kind_guessed": entry.verdict.is_guess,
        "prereleases": None if entry.releases is None else entry.prereleases,
        "partly_in": None if entry.releases is None else [share._asdict() for share in entry.shares],
        "is_copy": None if entry.releases is None else entry.is_copy,
        "interface": entry.interface and [change_json(change) for change in entry.interface],
    }


def change_json(change: InterfaceChange, has_code: bool = False) -> dict[str, Any]:
    """Return a change to an interface as JSON values."""
    data = {key: getattr(change, key) for key in _CHANGE_KEYS}
    uses = list(map(finding_json, change.findings)) if has_code else None
    entries, call = [entry._asdict() for entry in change.entries], change.call and change.call._asdict()
    return data | {"advice": advice_json(change.advice), "call": call, "entries": entries, "uses": uses}


def advice_json(advice: Advice) -> dict[str, Any]:
    """Return the evidence of what to write as JSON values."""
    return {name: part and part._asdict() for name, part in advice._asdict().items()}


def steps_json(steps: Steps | None) -> dict[str, Any]:
    """Return the keys that say how far an upgrade can go."""
    costs = [cost._asdict() for cost in steps.costs] if steps else None
    return {"newest_safe": steps and steps.newest_safe, "steps": costs}


def finding_json(finding: Finding) -> dict[str, Any]:
    """Return a finding as JSON values."""
    package = finding.package and finding.package._asdict()
    return finding.location._asdict() | {
        "certain": finding.certain,
        "doubt": finding.doubt,
        "package": package,
        "first_release": finding.first_release,
        "edit": finding.edit and _edit_json(finding.edit),
    }


def _edit_json(edit: Edit) -> dict[str, Any]:
    replacements = [replacement._asdict() for replacement in edit.replacements]
    return {"replacements": replacements, "works_with_old": edit.works_with_old}


def conflict_json(conflict: Conflict) -> dict[str, Any]:
    """Return a conflict as JSON values."""
    required_by = conflict.required_by and conflict.required_by._asdict()
    return conflict._asdict() | {
        "entries": [e._asdict() for e in conflict.entries],
        "required_by": required_by,
    }


def found_json(name: FoundName) -> dict[str, Any]:
    """Return a name's history as JSON values."""
    new_name = name.history.advice.new_name
    return {
        "repo": name.repo,
        "qualified": name.history.qualified,
        "releases": name.history.releases,
        "unknown_in": name.history.unknown_in,
        "added_by": [entry._asdict() for entry in name.added_by] or None,
        "removed_by": [entry._asdict() for entry in name.removed_by] or None,
        "changed_by": [entry._asdict() for entry in name.changed_by] or None,
        "changed_in": name.history.changed_in,
        "moved_to": new_name and new_name.qualified,
        "is_renamed": bool(new_name and new_name.is_renamed),
        "advice": advice_json(name.history.advice),
        "on_branch": name.on_branch,
    }


def unchecked_json(gap: Unchecked) -> dict[str, str]:
    """Something that could not be checked."""
    return {"subject": gap.subject, "place": gap.place, "reason": gap.reason}


def upgrades_json(
    spans: Sequence[Comparison], unchecked: Sequence[Unchecked], catalog: Catalog
) -> list[dict[str, Any]]:
    """Return upgrades as JSON values. Each has all that was not checked; with none, a blank one does."""
    upgrades = [_upgrade_json(span, catalog) for span in spans] or [dict.fromkeys(_UPGRADE_KEYS)]
    return [upgrade | {"unchecked": list(map(unchecked_json, unchecked))} for upgrade in upgrades]


def _upgrade_json(span: Comparison, catalog: Catalog) -> dict[str, Any]:
    notes, without, unmentioned = gather_notes(span, catalog)
    code = span.interface.code if span.interface else None
    return {
        "repo": span.repository.repo,
        "from": span.old,
        "to": span.target,
        "from_commit": span.old and span.repository.commit_of(span.old),
        "to_commit": span.repository.commit_of(span.target),
        "gained": [entry_json(entry) for entry in span.gained],
        "lost": [entry_json(entry) for entry in span.lost],
        "interface": span.interface
        and [change_json(change, bool(code)) for change in span.interface.changes],
        "watched": [{"number": e.facts.number, "commit": e.facts.commit} for e in span.watched],
        "conflicts": list(map(conflict_json, span.conflicts)),
        "caveats": [*caveats_of(span), *(limits(span.interface) if span.interface else ())],
        "uses_checked": code.uses if code else None,
        **steps_json(span.interface.steps if span.interface else None),
        "notes": [{"release": tag, **each._asdict()} for tag, each in notes.items()],
        "without_notes": without,
        "unmentioned": list(dict.fromkeys(c.qualified for c in unmentioned))
        if notes and span.interface
        else None,
    }


def schema_json() -> bytes:
    """Return the schema of the published entries."""
    return (Path(__file__).with_name("static") / SCHEMA).read_bytes()


def published_json(entries: Sequence[Entry]) -> Iterator[bytes]:
    """Yield an array with one entry to a line, so that it diffs and greps well."""
    yield b"["
    for position, lines in enumerate(map_batches(_published_lines, entries, 1000)):
        yield b",\n" if position else b"\n"
        yield lines
    yield b"\n]\n"


def entries_csv(entries: Iterable[Entry]) -> str:
    """Return entries as a table with a header."""
    columns = [key for key in entry_json(_blank_entry()) if key not in _NOT_IN_CSV]
    columns.sort(key=lambda key: key == "files")  # last, so that the columns of an entry keep their places
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(data[key]) for key in columns] for data in map(entry_json, entries))
    return table.getvalue()


def _published_lines(entries: Sequence[Entry]) -> bytes:
    lines = []
    for data in map(entry_json, entries):
        data["body"] = data["body"] and public_description(data["body"])
        lines.append(_compact(data))
    return b",\n".join(lines)


def _link_json(link: Link) -> dict[str, Any]:
    return {key: getattr(link, key) for key in _LINK_KEYS}


def _blank_entry() -> Entry:
    """Supplies the header, which an empty table has too."""
    return Entry(
        key=Key("", "", 0, ""),
        facts=Record(origin="json"),
        project=Project("", ""),
        verdict=Verdict("feature", ""),
        path="",
    )


def _cell(value: object) -> str:
    """A leading apostrophe is how a spreadsheet is told that a cell is text."""
    text = _flat(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def _flat(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case list() | tuple():
            return "; ".join(map(_flat, value))
        case dict():
            return " ".join(map(_flat, value.values()))
    return str(value)
