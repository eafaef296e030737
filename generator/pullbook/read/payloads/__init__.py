"""Reads JSON from GitHub's APIs, webhooks and archives, and from gh."""

from collections.abc import Iterator

from pullbook.model import Reading, Record
from pullbook.read import values
from pullbook.read.limits import GH_COMMAND, UnreadableError
from pullbook.read.payloads.fields import to_record
from pullbook.read.payloads.find import find_pulls
from pullbook.read.payloads.objects import address_of, as_list, as_object, url_of
from pullbook.read.payloads.stream import Values


def read_json(chunks: Iterator[str], first_line: int, path: str) -> Reading:
    """Read JSON that has `first_line` lines above it. The pull requests before a fault are kept."""
    records: list[Record] = []
    errors: list[str] = []
    unnumbered = 0
    first_other = problem = None
    try:
        for value in Values(chunks, first_line):
            found = [to_record(pull) for pull in find_pulls(value)]
            if len(found) == 1 and found[0]:
                records.append(found[0])
                continue
            records += dict.fromkeys(filter(None, found))  # GraphQL repeats one under each of its commits
            unnumbered += found.count(None) + (not found and _lacks_number(value))
            errors += _errors(value)
            if first_other is None and not found and not _is_empty_result(value):
                first_other = value
    except UnreadableError as error:
        problem = str(error)
    warnings = _warnings(records, unnumbered, errors)
    if not records and not problem and (errors or unnumbered or first_other is not None):
        return Reading(path=path, problem=next(warnings, None) or _not_pulls(first_other))
    return Reading(path=path, records=tuple(records), warnings=tuple(warnings), problem=problem)


def _lacks_number(value: object) -> bool:
    item = as_object(value)
    return "title" in item and "number" not in item and not url_of(item)


def _errors(value: object) -> list[str]:
    """What GitHub said in place of an answer, or beside a partial one."""
    item = as_object(value)
    errors = [item] if "documentation_url" in item else as_list(item.get("errors")) or []
    return [message[:200] for error in errors if (message := values.line(as_object(error).get("message")))]


def _is_empty_result(value: object) -> bool:
    """A search or a query that matched nothing is no fault."""
    item = as_object(value)
    for key in ("data", "repository", "pullRequests", "search"):
        item = as_object(item.get(key)) or item
    return [] in (item.get("items"), item.get("nodes"), item.get("edges"))


def _not_pulls(value: object) -> str:
    address = address_of(url_of(as_object(value)))
    what = f"holds issue #{address.number} and no pull request" if address else "holds no pull request"
    return f"this JSON {what}. Save the output of `{GH_COMMAND}`."


def _warnings(records: list[Record], unnumbered: int, errors: list[str]) -> Iterator[str]:
    if errors:
        yield f'GitHub answered with an error: "{errors[0]}". Mend the request, and save its answer again.'
    if unnumbered:
        yield f"{_items(unnumbered, 'item')} no number and cannot be used. Add `url` to the `--json` fields."
    for fact, fields, lacking in (
        ("repository", "url", sum(record.repo is None for record in records)),
        ("state", "state,isDraft,mergedAt", sum(record.state is None for record in records)),
        ("title", "title", sum(record.title is None for record in records)),
    ):
        if lacking:
            next_step = f"Use `gh pr list`, and add `{fields}` to the `--json` fields."
            yield f"{_items(lacking, 'pull request')} no {fact}. {next_step}"


def _items(count: int, noun: str) -> str:
    return f"1 {noun} has" if count == 1 else f"{count:,} {noun}s have"
