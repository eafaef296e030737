"""Decide which repositories stay off a site. The terminal and the gate see them all."""

import os
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pullbook.github import RepoKey
from pullbook.history.visibility import learnt_of, private_histories, visibility_of
from pullbook.model import Catalog
from pullbook.problems import Problem, PullbookError
from pullbook.settings import HistorySource, Workspace

# What a build does at a history that nobody has shown to be public or private.
IfUnchecked = Literal["stop", "skip", "keep"]


class Withheld(NamedTuple):
    """The histories that stay off a site, and what to tell the user of each."""

    repositories: frozenset[RepoKey] = frozenset()
    problems: tuple[Problem, ...] = ()


def withhold(workspace: Workspace, if_unchecked: IfUnchecked, catalog: Catalog | None = None) -> Withheld:
    """Find the histories that may not be published. A seed can show that further repositories are private.

    Only a `catalog` shows which commit is pinned, and whether a history with no clone has saved entries.
    """
    if workspace.settings.publish_private:
        return Withheld()
    private = private_histories(workspace)
    unchecked = [] if if_unchecked == "keep" else list(_unchecked(workspace, catalog))
    outcome = "the site was not built" if if_unchecked == "stop" else "it is left out"
    doubts = [
        _warning(source, f"it is not known to be public, so {outcome}. {_how_to_clear(workspace, source)}")
        for source in unchecked
    ]
    if doubts and if_unchecked == "stop":
        raise PullbookError("\n".join(map(str, doubts)))
    reasons = (_warning(s, _why_private(s)) for s in workspace.settings.history if s.key in private)
    return Withheld(frozenset({*private, *(source.key for source in unchecked)}), (*reasons, *doubts))


def _unchecked(workspace: Workspace, catalog: Catalog | None) -> Iterator[HistorySource]:
    """The histories that nobody has checked, unless there is nothing of them to publish."""
    pinned = {key: pin.commit for key, pin in catalog.pins.items()} if catalog else {}
    with_entries = {key.repository for key in catalog.entries} if catalog else set()
    for source in workspace.settings.history:
        has_content = source.key in with_entries or os.path.exists(workspace.clone_of(source))
        if has_content and not visibility_of(workspace, source, pinned.get(source.key)):
            yield source


def _warning(source: HistorySource, message: str) -> Problem:
    return Problem(f"history of {source.repo}", message, "warning")


def _why_private(source: HistorySource) -> str:
    cause = "this repository is private" if source.private else "its source is private, or does not exist"
    return f"{cause}, so it is left out. Set `publish_private: true` to include it."


def _how_to_clear(workspace: Workspace, source: HistorySource) -> str:
    by_hand = "give the history `private: false` to publish it, or `private: true` to leave it out."
    if source.git and not workspace.route_of(source).url:
        return f"Its clone has no origin for `pullbook sync` to ask, so {by_hand}"
    if learnt_of(workspace, source):
        cause = "A branch, a tag or your pin has commits that `sync` did not find at its public origin"
        return f"{cause}. If they are there now, run `pullbook sync`. Otherwise {by_hand}"
    return f"Run `pullbook sync` to find out, or {by_hand}"
