"""Read a clone: choose its branches and releases, load their commits, and trace each change."""

import difflib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from pullbook.history.git import Clone, GitError
from pullbook.history.graph import Graph
from pullbook.history.landings import find_landings
from pullbook.model import History, Landing, Release, Repository
from pullbook.output.cache import cached, digest
from pullbook.problems import Problem
from pullbook.progress import Progress
from pullbook.releases.order import oldest_first
from pullbook.releases.tags import family_of, line_of, release_tags
from pullbook.settings import HistorySource

Item = TypeVar("Item")

_REPORT_EVERY = 2000


class _Refs(NamedTuple):
    branches: dict[str, str]
    tags: dict[str, str]
    is_shallow: bool


def read_clone(
    source: HistorySource, clone: Clone, place: str, progress: Progress, cache: Path | None
) -> History:
    """Trace a clone's history, unless `cache` has it for the same refs and settings."""
    refs = _Refs(_listed_branches(source, clone), clone.tags(), clone.is_shallow())
    return cached(
        cache and cache / "history",
        digest(source, refs),
        lambda: _trace(source, clone, refs, place, progress),
    )


def _trace(source: HistorySource, clone: Clone, refs: _Refs, place: str, progress: Progress) -> History:
    branches, every_tag, is_shallow = refs
    problems = []
    if is_shallow:
        advice = "Run `git fetch --unshallow --tags` in it, or check out with `fetch-depth: 0`."
        problems.append(
            Problem(place, f"the clone is shallow, so releases may be wrong. {advice}", "warning")
        )
    tags = release_tags(every_tag, source.tags)
    if every_tag and not tags:
        cause = f"none of its tags, such as {max(every_tag)!r}, counts as a release"
        problems.append(Problem(place, f"{cause}. Set `tags` to a pattern that matches them.", "notice"))
    if source.tags is None and len(families := {family_of(tag, source.name): tag for tag in tags}) > 1:
        examples = ", ".join(sorted(families.values())[:4])
        message = (
            f"tags of several families count as releases, such as {examples}. If some are not, set `tags`."
        )
        problems.append(Problem(place, message, "notice"))
    commits = clone.commits([*branches.values(), *tags.values()])
    graph = Graph(_counted(commits, f"Reading the commits of {source.name}", progress))
    repository = Repository(
        host=source.host,
        repo=source.name,
        branches=tuple(branches),
        releases=oldest_first(
            Release(tag, commit, graph.time_of(graph.positions[commit]), line_of(tag))
            for tag, commit in tags.items()
            if commit in graph.positions  # a tag can point at a tree
        ),
        as_of=graph.time_of(max(range(len(graph.commits)), key=lambda p: graph.commits[p].time)),
    )
    traced = find_landings(graph, repository, list(branches.values()))
    history = _divided(
        repository, _counted(traced, f"Tracing the changes of {source.name}", progress), source
    )
    return replace(history, problems=tuple(problems))


def _divided(
    repository: Repository, traced: Iterable[tuple[Landing, bool]], source: HistorySource
) -> History:
    since = source.since.isoformat() if source.since else ""
    listed, spare, left_out = list[Landing](), list[Landing](), set[tuple[str, ...]]()
    for landing, is_pick in traced:
        is_old = (landing.record.merged_at or "") < since
        (spare if is_pick or is_old else listed).append(landing)
        if is_old and not is_pick and (landing.releases or landing.branches):
            left_out.add(landing.releases)
    repository = replace(repository, since=since or None, left_out=tuple(map(frozenset, sorted(left_out))))
    return History(repository, tuple(listed), spare=tuple(spare))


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
