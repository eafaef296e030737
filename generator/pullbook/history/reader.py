"""Read a clone: choose its branches and releases, load their commits, and trace each change."""

import difflib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple, TypeVar

from pullbook.cache.store import Cache
from pullbook.history.git.clone import Clone, GitError
from pullbook.history.git.contents import NO_CONTENTS, read_contents
from pullbook.history.git.graph import Graph, utc
from pullbook.history.landings import find_landings
from pullbook.history.trace import Trace
from pullbook.history.work.lines import LineSearch
from pullbook.model import History, Landing, Repository
from pullbook.problems import Problem, Severity
from pullbook.progress import Progress
from pullbook.releases.arrange import TagRef, arrange
from pullbook.releases.tags import Choice, choose_releases
from pullbook.settings import HistorySource

Item = TypeVar("Item")

_REPORT_EVERY = 2000
_BEFORE_SINCE = timedelta(days=120)


class _Refs(NamedTuple):
    """All that a history follows from, with its settings."""

    branches: dict[str, str]
    tags: dict[str, tuple[str, int | None]]
    asked: dict[str, str]
    is_shallow: bool
    extent: str


def read_clone(
    source: HistorySource, clone: Clone, progress: Progress, cache: Cache, asked: Mapping[str, str]
) -> History:
    """Trace a clone's history, unless `cache` has it for the same refs and settings."""
    refs, own = _refs(source, clone, asked), _own_cache(source, cache, asked)
    return own.cached(
        ("history", *asked), History, (source, refs), lambda: _read(source, clone, refs, progress, own)
    )


def is_traced(source: HistorySource, clone: Clone, cache: Cache, asked: Mapping[str, str]) -> bool:
    """Whether `cache` has a clone's history."""
    return _own_cache(source, cache, asked).has(("history", *asked), (source, _refs(source, clone, asked)))


def _refs(source: HistorySource, clone: Clone, asked: Mapping[str, str]) -> _Refs:
    return _Refs(
        _listed_branches(source, clone), clone.tags(), dict(asked), clone.is_shallow(), clone.extent()
    )


def _own_cache(source: HistorySource, cache: Cache, asked: Mapping[str, str]) -> Cache:
    """An asked commit may be the user's pin."""
    return cache.of_repository(source.key, shareable=source.is_remote and not asked)


def _read(source: HistorySource, clone: Clone, refs: _Refs, progress: Progress, cache: Cache) -> History:
    times = clone.times(commit for commit, _ in refs.tags.values())
    tagged = {tag: utc(times[commit]) for tag, (commit, _) in refs.tags.items() if commit in times}
    choice = choose_releases(tagged, source.name, source.tags)
    tags = (refs.tags[tag][0] for tag in (*choice.releases, *choice.prereleases))
    commits = clone.commits([*refs.branches.values(), *refs.asked.values(), *tags])
    graph = Graph(_counted(commits, f"Reading the commits of {source.name}", progress))
    repository = _repository(source, refs, choice, tagged, graph)

    trace = Trace(graph, repository)
    contents = NO_CONTENTS
    if source.contents:
        # A change that landed shortly before `since` can be what a later commit copies or reverts.
        start = (source.since - _BEFORE_SINCE).isoformat() if source.since and source.since.year > 1 else ""
        owners = sorted(trace.commits.owners.items())
        landed_by = {p: owner.position for p, owner in owners if graph.time_of(p) >= start}
        contents = read_contents(clone, graph, landed_by, source.name, progress, cache)
    progress(f"Comparing the releases of {source.name}", 0, None)
    with LineSearch(
        clone, graph, contents.changes, cache.of_clone(refs.extent, bool(contents.unread))
    ) as search:
        trace.relate(clone, contents, search)

    repository = replace(repository, unread=contents.unread)
    traced = _counted(find_landings(trace, repository), f"Tracing the changes of {source.name}", progress)
    problems = (
        Problem(f"history of {source.repo}", *said) for said in _problems(source, refs, choice, repository)
    )
    return replace(_divided(repository, traced, source), problems=tuple(problems))


def _repository(
    source: HistorySource, refs: _Refs, choice: Choice, tagged: Mapping[str, str], graph: Graph
) -> Repository:
    chosen = [
        TagRef(name, commit, tagged[name], utc(made) if made else None)
        for name in (*choice.releases, *choice.prereleases)
        for commit, made in [refs.tags[name]]
    ]
    positions = {ref.name: graph.positions[ref.commit] for ref in chosen}
    masks, bits = graph.reach(list(positions.values())), {name: bit for bit, name in enumerate(positions)}

    def descends(tag: str, other: str) -> bool:
        return positions[tag] != positions[other] and bool(masks[positions[other]] >> bits[tag] & 1)

    newest = max((tagged[name] for name in choice.releases), default="")
    chosen.sort(key=lambda ref: positions[ref.name])
    return Repository(
        host=source.host,
        repo=source.name,
        branches=tuple(refs.branches),
        as_of=utc(max(commit.time for commit in graph.commits)),
        tips=tuple((refs.branches | refs.asked).items()),
        passed_over=sum(tagged[name] > newest for name in choice.passed_over),
        **arrange(chosen, set(choice.prereleases), source.name, descends)._asdict(),
    )


def _problems(
    source: HistorySource, refs: _Refs, choice: Choice, repository: Repository
) -> Iterator[tuple[str, Severity]]:
    if refs.is_shallow:
        advice = "Run `git fetch --unshallow --tags` in it, or check out with `fetch-depth: 0`."
        yield f"the clone is shallow, so releases may be wrong. {advice}", "warning"
    if refs.tags and not choice.releases and (source.tags or choice.passed_over):
        cause = f"none of its tags, such as {max(refs.tags)!r}, counts as a release"
        yield f"{cause}. Set `tags` to a pattern that matches them.", "notice"
    if source.contents and source.is_remote and repository.unread is None:
        yield "its clone has no files yet, so only messages were read. Run `pullbook sync`.", "notice"


def _divided(
    repository: Repository, traced: Iterable[tuple[Landing, bool]], source: HistorySource
) -> History:
    since = source.since.isoformat() if source.since else ""
    listed, spare, left_out = list[Landing](), list[Landing](), set[tuple[str, ...]]()
    for landing, is_folded in traced:
        is_old = max((event.at for event in landing.events if event.what != "included"), default="") < since
        (spare if is_folded or is_old else listed).append(landing)
        if is_old and not is_folded and (landing.releases or landing.branches):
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
            fetch = "Run `pullbook sync`" if source.is_remote else "Fetch it"
            raise GitError(
                f"it has no branch {name!r}. {fetch}, or correct `branches`; the nearest is {nearest!r}."
            )
    return {name: tips[name] for name in names}


def _counted(items: Iterable[Item], task: str, progress: Progress) -> Iterator[Item]:
    done = 0
    for done, item in enumerate(items, 1):
        if done % _REPORT_EVERY == 0:
            progress(task, done, None)
        yield item
    progress(task, done, done)
