"""Read a clone: choose its branches and releases, load their commits, and trace each change."""

import difflib
from collections.abc import Iterable, Iterator
from typing import TypeVar

from pullbook.history.git import Clone, GitError
from pullbook.history.graph import Graph
from pullbook.history.landings import find_landings
from pullbook.history.releases import order_releases, release_tags
from pullbook.model import History, Repository
from pullbook.problems import Problem
from pullbook.progress import Progress
from pullbook.settings import HistorySource

Item = TypeVar("Item")

_REPORT_EVERY = 2000


def read_clone(source: HistorySource, clone: Clone, place: str, progress: Progress) -> History:
    problems = []
    if clone.is_shallow():
        advice = "Run `git fetch --unshallow --tags` in it, or check out with `fetch-depth: 0`."
        problems.append(
            Problem(place, f"the clone is shallow, so releases may be wrong. {advice}", "warning")
        )
    branches = _listed_branches(source, clone)
    every_tag = clone.tags()
    tags = release_tags(every_tag, source.tags)
    if every_tag and not tags:
        cause = f"none of its tags, such as {max(every_tag)!r}, counts as a release"
        problems.append(Problem(place, f"{cause}. Set `tags` to a pattern that matches them.", "notice"))
    commits = clone.commits([*branches.values(), *tags.values()])
    graph = Graph(_counted(commits, f"Reading the commits of {source.name}", progress))
    repository = Repository(
        host=source.host,
        repo=source.name,
        branches=tuple(branches),
        releases=order_releases(tags, graph),
        as_of=graph.time_of(max(range(len(graph.commits)), key=lambda p: graph.commits[p].time)),
    )
    since = source.since.isoformat() if source.since else ""
    landings = find_landings(graph, repository, list(branches.values()), since)
    traced = tuple(_counted(landings, f"Tracing the changes of {source.name}", progress))
    return History(repository, traced, tuple(problems))


def _listed_branches(source: HistorySource, clone: Clone) -> dict[str, str]:
    tips, default = clone.branches()
    if not tips:
        raise GitError(f"{clone.path} has no branches. Fetch into it, or correct `git` in the settings.")
    default = next((name for name in (default, "main", "master") if name in tips), None)
    names = source.branches or ([default] if default else [])
    if not names:
        raise GitError(f"it has no default branch. Set `branches`, for example to [{min(tips)}].")
    for name in names:
        if name not in tips:
            nearest = difflib.get_close_matches(name, tips, n=1, cutoff=0)[0]
            raise GitError(
                f"it has no branch {name!r}. Fetch it, or correct `branches`; the nearest is {nearest!r}."
            )
    return {name: tips[name] for name in names}


def _counted(items: Iterable[Item], task: str, progress: Progress) -> Iterator[Item]:
    done = 0
    for done, item in enumerate(items, 1):
        if done % _REPORT_EVERY == 0:
            progress(task, done, None)
        yield item
    progress(task, done, done)
