"""Decide which repositories stay off a site. The terminal and the gate see them all."""

import os
from typing import Literal, NamedTuple

from pullbook.github import RepoKey
from pullbook.history.visibility import learnt_of, visibility_of
from pullbook.problems import Problem, PullbookError
from pullbook.settings import HistorySource, Workspace

# What a build does at a history that nobody has shown to be public or private.
IfUnchecked = Literal["stop", "skip", "keep"]


class Withheld(NamedTuple):
    """The histories that stay off a site, and what to tell the user of each."""

    repositories: frozenset[RepoKey] = frozenset()
    problems: tuple[Problem, ...] = ()


def withhold(workspace: Workspace, if_unchecked: IfUnchecked) -> Withheld:
    """Find the histories that may not be published. A seed can show that further repositories are private."""
    if workspace.settings.publish_private:
        return Withheld()
    private, unchecked = {}, {}
    for source in workspace.settings.history:
        place, visibility = f"history of {source.repo}", visibility_of(workspace, source)
        if visibility == "private":
            private[source.key] = Problem(place, _why_private(source), "warning")
        elif not visibility and if_unchecked != "keep" and os.path.exists(workspace.clone_of(source)):
            outcome = "the site was not built" if if_unchecked == "stop" else "it is left out"
            message = f"it is not known to be public, so {outcome}. {_how_to_clear(workspace, source)}"
            unchecked[source.key] = Problem(place, message, "warning")
    if unchecked and if_unchecked == "stop":
        raise PullbookError("\n".join(map(str, unchecked.values())))
    problems = private | unchecked
    return Withheld(frozenset(problems), tuple(problems.values()))


def _why_private(source: HistorySource) -> str:
    cause = "this repository is private" if source.private else "its source is private, or does not exist"
    return f"{cause}, so it is left out. Set `publish_private: true` to include it."


def _how_to_clear(workspace: Workspace, source: HistorySource) -> str:
    by_hand = "give the history `private: false` to publish it, or `private: true` to leave it out."
    if source.git and not workspace.route_of(source).url:
        return f"Its clone has no origin for `pullbook sync` to ask, so {by_hand}"
    if learnt_of(workspace, source):
        return f"Its clone has commits that its public origin lacks. Push them, or {by_hand}"
    return f"Run `pullbook sync` to find out, or {by_hand}"
