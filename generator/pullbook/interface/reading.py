"""Compare the releases of some histories. What is not kept is done in jobs, each for a run of spans."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate, chain, groupby
from typing import NamedTuple

from pullbook.interface import open_interface
from pullbook.interface.changes.histories import TaggedCommit
from pullbook.interface.spans import Comparisons, Span
from pullbook.model.interface import ChangeTable, InterfaceReport, ProjectInterface
from pullbook.progress import Progress
from pullbook.releases.order import families_of
from pullbook.settings import HistorySource, Workspace
from pullbook.support.jobs import run_jobs
from pullbook.support.pool import usable_cores

_Commits = tuple[str, str]
_Families = list[list[TaggedCommit]]

# A run first reads one whole version, which takes about as long as following this many changes.
_LEAST_RUN = 150
_RUNS_A_CORE = 2  # so that no core waits long for another


class _Run(NamedTuple):
    source: HistorySource
    spans: list[_Commits]
    size: int
    has_timelines: bool


def read_interfaces(
    workspace: Workspace, wanted: Sequence[Comparisons], progress: Progress, with_tables: bool
) -> dict[HistorySource, ProjectInterface]:
    """Compare the wanted spans. A table also has the changes between any two of their releases."""
    reports: dict[HistorySource, dict[_Commits, InterfaceReport | None]] = {}
    tables: dict[HistorySource, ChangeTable | None] = {}
    runs: list[_Run] = []
    for each in wanted:
        source, sizes = each.source, {_commits(each, span): size for span, size in each.spans.items()}
        with open_interface(workspace, source, progress, source.is_remote) as interface:
            reports[source] = {span: interface.kept_comparison(*span) for span in sizes}
            if with_tables and (table := interface.cache.get("table", ChangeTable, _families(each))):
                tables[source] = table
            elif with_tables:
                interface.make_timelines([commit for _, commit in chain(*_families(each))])
        unknown = {span: size for span, size in sizes.items() if not reports[source][span]}
        runs += _runs(source, unknown, has_timelines=with_tables and source not in tables)

    runs.sort(key=lambda run: -run.size)
    share = sum(run.size for run in runs[1:]) >= _LEAST_RUN
    compared = run_jobs([partial(_compare, workspace, run) for run in runs], progress, share)
    for run, found in zip(runs, compared, strict=True):
        reports[run.source] |= zip(run.spans, found, strict=True)

    untabled = [each for each in wanted if with_tables and each.source not in tables]
    jobs = [partial(_table, workspace, each.source, _families(each)) for each in untabled]
    tables |= zip((each.source for each in untabled), run_jobs(jobs, progress, share), strict=True)
    return {each.source: _gathered(each, reports[each.source], tables.get(each.source)) for each in wanted}


def _commits(wanted: Comparisons, span: Span) -> _Commits:
    return wanted.repository.commit_of(span[0]), wanted.repository.commit_of(span[1])


def _families(wanted: Comparisons) -> _Families:
    compared, since = set(chain(*wanted.spans)), wanted.repository.since or ""
    return [
        [(r.tag, r.commit) for r in family if r.tag in compared or r.date >= since]
        for family in families_of(wanted.repository).values()
    ]


def _runs(source: HistorySource, sizes: Mapping[_Commits, int], has_timelines: bool) -> Iterator[_Run]:
    """Cut the spans into runs of about one size. Neighbours stay together, since they share most files."""
    cores = usable_cores()
    length = max(sum(sizes.values()) // (cores * _RUNS_A_CORE if cores > 1 else 1) + 1, _LEAST_RUN)
    middles = {
        s: end - size // 2 for (s, size), end in zip(sizes.items(), accumulate(sizes.values()), strict=True)
    }
    for spans in (list(run) for _, run in groupby(sizes, lambda span: middles[span] // length)):
        yield _Run(source, spans, sum(sizes[span] for span in spans), has_timelines)


def _compare(workspace: Workspace, run: _Run, progress: Progress) -> list[InterfaceReport | None]:
    reports = []
    with open_interface(workspace, run.source, progress, run.source.is_remote) as interface:
        if run.has_timelines:
            interface.recall_timelines()
        for span in run.spans:
            reports.append(interface.compare(*span))
            progress(f"Comparing the interfaces of {run.source.name}", len(reports), len(run.spans))
    return reports


def _table(
    workspace: Workspace, source: HistorySource, families: _Families, progress: Progress
) -> ChangeTable | None:
    with open_interface(workspace, source, progress, source.is_remote) as interface:
        table = interface.table(*families)
        return table and interface.cache.put("table", table, families)


def _gathered(
    wanted: Comparisons, reports: Mapping[_Commits, InterfaceReport | None], table: ChangeTable | None
) -> ProjectInterface:
    known = {span: report for span in wanted.spans if (report := reports[_commits(wanted, span)])}
    return ProjectInterface(known, table if any(report.has_names for report in known.values()) else None)
