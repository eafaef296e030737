"""Decide which change a statement means. Commits and saved pull requests follow these same rules."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Generic, Protocol, TypeVar

from pullbook.history.wording.statements import Statement, Verb, announced_verb
from pullbook.history.wording.titles import titles_agree

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Match(Generic[Item]):
    """One change reverts, re-lands or backports `target`."""

    verb: Verb
    target: Item
    how: str  # to finish "Commit 1a2b3c4 on main ..."
    certain: bool = True
    partial: bool = False  # only some of the target
    exact: bool = False  # named by an id or a number alone


class Index(Protocol[Item]):
    """Looks up what `source` can mean by each kind of name."""

    def by_id(self, statement: Statement, source: Item) -> Match[Item] | None:
        """Look up a commit's id or a revision's."""

    def by_number(self, statement: Statement, source: Item) -> Item | None:
        """Look up a pull request's number."""

    def by_title(self, statement: Statement, source: Item) -> Match[Item] | None:
        """Look up a title."""

    def title_of(self, item: Item) -> str | None:
        """The title of a change, if it is known."""


def resolve(statements: Iterable[Statement], source: Item, index: Index[Item]) -> Iterator[Match[Item]]:
    """Match each of `source`'s statements by the surest name that leads anywhere."""
    exact: set[Verb] = set()
    for statement in statements:
        # A quoted subject only describes the commit that the body names.
        if statement.title and statement.verb in exact and not statement.loose:
            continue
        by_words = _by_number if statement.number else _by_title
        if match := index.by_id(statement, source) or by_words(statement, source, index):
            if not statement.title:
                exact.add(statement.verb)
            if match.verb == "relands" and announced_verb(index.title_of(match.target) or "") == "reverts":
                match = replace(match, verb="reverts")  # it names the revert, rather than the original
            yield replace(match, partial=statement.partial or match.partial, exact=not statement.title)


def evidence(subject: str, how: str, partial: bool) -> str:
    """The sentence that explains a match to a reader."""
    return f"{subject} {how}{', but may cover only part of the change' if partial else ''}."


def _by_title(statement: Statement, source: Item, index: Index[Item]) -> Match[Item] | None:
    return index.by_title(statement, source) if statement.title else None


def _by_number(statement: Statement, source: Item, index: Index[Item]) -> Match[Item] | None:
    if (target := index.by_number(statement, source)) is None:
        return None if statement.loose and not statement.is_announced else _by_title(statement, source, index)
    match, title = Match(statement.verb, target, f"names #{statement.number}"), index.title_of(target)
    if statement.title is None or title is None:
        return None if statement.loose else match
    same_verb = announced_verb(statement.title) == announced_verb(title)
    if not statement.loose:
        # In `Revert "Reapply "Add a cache" (#8)"`, the number may be that of the first revert.
        return match if same_verb else _by_title(statement, source, index)
    if titles_agree(statement.title, title) and (same_verb or statement.verb != "backports"):
        return match
    if statement.is_announced:
        return _by_title(statement, source, index)
    return replace(match, partial=True) if statement.verb == "reverts" else None
