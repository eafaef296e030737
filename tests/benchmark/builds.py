"""Cold builds, rebuilds and the peers, at each size."""

import shutil

from tests import sites
from tests.benchmark import inputs, peers
from tests.benchmark.measure import measure, median, megabytes, typical_pair
from tests.benchmark.searching import search_costs

PULLBOOK = peers.BIN / "pullbook"
LARGEST_FOR_PEERS = 10_000  # beyond it, Pagefind takes over 10 GB
INPUTS = {"JSON": inputs.json_site, "history": inputs.history_site}


def five_seeds(scratch, report):
    root = sites.five_seeds(scratch / "five").root
    shutil.rmtree(root / "docs")  # the manual is not part of the comparison
    shutil.copy(sites.PROJECT / "generator/pullbook/publish/starter/mkdocs.yml", root)
    runs = [(_cold(root), peers.mkdocs(root / "docs/changelog", scratch / f"plain-{n}")) for n in range(11)]
    ours, theirs = typical_pair(runs)
    report.cost("five seeds", "Pullbook", ours, megabytes(root / "site"))
    report.cost("five seeds", "MkDocs Material", theirs, megabytes(scratch / "plain-0/site"), ours)
    report.at_most("Five seeds, against MkDocs Material", ours.wall / theirs.wall, 1.2, "times")


def builds(scratch, report, sizes, with_peers):
    for name, make in INPUTS.items():
        costs = {}
        for size in sizes:
            root, label = scratch / f"{name}-{size}", f"{name}, {size:,}"
            make(root, size)
            costs[size] = _ours(root, size, label, report)
            if with_peers and size <= LARGEST_FOR_PEERS:
                _peers(root, size, label, costs[size], report)
            if size == 100_000:
                _largest(root, label, costs, report)
            shutil.rmtree(root)


def _cold(root):
    for folder in ("site", "docs/changelog", ".cache"):
        shutil.rmtree(root / folder, ignore_errors=True)
    return measure(PULLBOOK, "build", cwd=root)


def _ours(root, size, label, report):
    colds, rebuilds = [], []
    for _ in range(3 if size <= 10_000 else 1):
        (root / "seeds/new.txt").unlink(missing_ok=True)
        colds.append(_cold(root))
        inputs.one_more_page(root, size)
        rebuilds.append(measure(PULLBOOK, "build", "--strict", cwd=root))
    cold, rebuild = median(colds), median(rebuilds)
    report.cost(label, "Pullbook", cold, megabytes(root / "site"))
    report.cost(label, "Pullbook, one page added", rebuild, None, cold)
    if size == 10_000:
        report.at_most(f"Rebuild against cold, {label}", rebuild.wall / cold.wall, 0.5, "times")
        rebuilt = sites.tree(root / "site")
        _cold(root)
        differences = set(rebuilt.items()) ^ set(sites.tree(root / "site").items())
        report.at_most(f"Files that differ from a cold build, {label}", len(differences), 0, "")
    return cold


def _peers(root, size, label, ours, report):
    for name, build in peers.SITE_BUILDERS.items():
        theirs = build(root / "docs/changelog", root / "peer")
        report.cost(label, name, theirs, megabytes(root / "peer/site"), ours)
        shutil.rmtree(root / "peer")
        if size == 10_000:
            floor = 1 if build is peers.hugo_and_pagefind else 6
            report.at_least(f"Speed against {name}, {label}", theirs.wall / ours.wall, floor, "times")


def _largest(root, label, costs, report):
    if 10_000 in costs:
        report.at_most(f"Time against 10,000, {label}", costs[100_000].wall / costs[10_000].wall, 11, "times")
    report.at_most(f"Peak memory, {label}", costs[100_000].memory, 1500, "MB")
    report.at_most(f"Site size, {label}", megabytes(root / "site"), 800, "MB")
    searches = list(search_costs(root / "site"))
    for place, query, milliseconds, kilobytes in searches:
        report.line(f"search, {label}, {place}, {query!r}: {milliseconds:.0f} ms, {kilobytes:.0f} KB")
    report.at_most(f"Slowest search, {label}", max(search[2] for search in searches), 200, "ms")
    report.at_most(f"Heaviest search, {label}", max(search[3] for search in searches), 300, "KB")
