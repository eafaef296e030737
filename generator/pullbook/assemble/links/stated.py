"""The reverts, re-lands and backports that a pull request's own title and description name."""

from collections.abc import Iterator
from dataclasses import dataclass

from pullbook.assemble.links.prose import name_of, prose_lines
from pullbook.assemble.links.table import LinkTable, link_to
from pullbook.history.resolve import Match, evidence, resolve
from pullbook.history.statements import Statement, statements_of, statements_of_branch
from pullbook.history.titles import is_distinctive, title_key
from pullbook.model import Entry, Key, Link, Record


def link_statements(table: LinkTable) -> None:
    """Add the links that saved pull requests state."""
    for entry in table.entries.values():
        # What only a commit says, history has already weighed, and with the graph to check it against.
        if entry.key.repo and not (entry.events and entry.facts.origin == "history"):
            for link in _links(table, entry):
                if not table.are_joined(entry, link.key):
                    table.add(entry, link)


def _links(table: LinkTable, entry: Entry) -> Iterator[Link]:
    facts, statements = entry.facts, _statements(entry.facts)
    matches = list(resolve(statements, facts, _EntryIndex(table)))
    yield from (_link(facts, match) for match in matches)
    # A commit that is no entry is worth naming only if nothing better is known.
    explained = {match.verb for match in matches} | {link.type for link in table.links_of(entry)}
    for verb, commit, *_, partial in statements:
        if commit and not explained & {verb, "relands"}:
            outside = Record(origin="history", host=facts.host, repo=facts.repo, commit=commit.lower())
            yield _link(facts, Match(verb, outside, f"names commit {commit[:7]}", partial=partial))


def _statements(facts: Record) -> list[Statement]:
    title, repo = facts.title or "", facts.repo or ""
    statements = statements_of(title, facts.body or "", repo)
    if statements and facts.body:  # rare enough that only then is it worth setting quoted text aside
        statements = statements_of(title, "\n".join(prose_lines(facts.body)).strip(), repo)
    return statements + statements_of_branch(facts.head) if facts.head else statements


def _link(source: Record, match: Match[Record]) -> Link:
    said = evidence(f"The text of {name_of(source)}", match.how, match.partial)
    return link_to(match.target, match.verb, said, certain=match.certain and not match.partial)


@dataclass(frozen=True, slots=True)
class _EntryIndex:
    table: LinkTable

    def by_id(self, statement: Statement, source: Record) -> Match[Record] | None:
        if statement.commit and (other := self.table.with_commit(source.key, statement.commit.lower())):
            return Match(statement.verb, other.facts, f"names commit {statement.commit[:7]}")
        return None

    def by_number(self, statement: Statement, source: Record) -> Record | None:
        if (other := self.table.entries.get(Key.of(source.host, source.repo, statement.number))) is None:
            return Record(origin=source.origin, host=source.host, repo=source.repo, number=statement.number)
        same_base = source.base is not None and source.base == other.facts.base
        return None if statement.loose and statement.verb == "backports" and same_base else other.facts

    def by_title(self, statement: Statement, source: Record) -> Match[Record] | None:
        key = title_key(statement.title or "")
        same = self.table.by_title.get((source.key.repository, key), ())
        if len(same) != 1 or not is_distinctive(key) or (other := same[0].facts).state != "merged":
            return None
        if source.number and other.key.number > source.number:
            return None
        return Match(statement.verb, other, f"repeats the title of {name_of(other)}", certain=False)

    def title_of(self, item: Record) -> str | None:
        return item.title
