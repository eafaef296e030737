"""Cold builds, rebuilds and the peers, at each size."""

import shutil

from tests import sites
from tests.benchmark import inputs, peers
from tests.benchmark.measure import mean, measure, median, megabytes, typical_pair
from tests.benchmark.searching import search_costs
from tests.support import Site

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
        for size in sizes:
            root, label = scratch / f"{name}-{size}", f"{name}, {size:,}"
            make(root, size)
            if size == 100_000:
                make(root / "tenth", 10_000)
                _largest(root, root / "tenth", name, report)
            else:
                ours = _ours(root, size, label, report)
                if with_peers and size <= LARGEST_FOR_PEERS:
                    _peers(root, size, label, ours, report)
            shutil.rmtree(root)


def contents(scratch, report, clone, tags):
    """What a real history's files add to a build. The made histories have none."""
    history = {"repo": inputs.REPO, "git": str(clone.absolute()), "tags": tags}
    roots = {
        tool: Site(scratch / f"contents-{is_read}", history=[history | {"contents": is_read}]).root
        for tool, is_read in (("Pullbook", True), ("Pullbook, `contents: false`", False))
    }
    colds = [[_cold(root) for root in roots.values()] for _ in range(3)]
    rebuilds = [[measure(PULLBOOK, "build", cwd=root) for root in roots.values()] for _ in range(3)]
    for label, runs in (("cold", colds), ("unchanged", rebuilds)):
        pair = sorted(runs, key=lambda costs: costs[0].cpu / costs[1].cpu)[1]
        for (tool, root), cost in zip(roots.items(), pair, strict=True):
            report.cost(f"{clone.name}, {label}", tool, cost, megabytes(root / "site"))


def _cold(root):
    for folder in ("site", "docs/changelog", ".cache"):
        shutil.rmtree(root / folder, ignore_errors=True)
    return measure(PULLBOOK, "build", cwd=root)


def _rebuild(root, size):
    inputs.one_more_page(root, size)
    return measure(PULLBOOK, "build", "--strict", cwd=root)


def _ours(root, size, label, report):
    colds, rebuilds = [], []
    for _ in range(5):
        (root / "seeds/new.txt").unlink(missing_ok=True)
        colds.append(_cold(root))
        rebuilds.append(_rebuild(root, size))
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


def _largest(root, tenth, name, report):
    """Ten builds of a tenth take about as long, and surround it, so a drifting machine slows both alike."""
    label = f"{name}, 100,000"
    before = [_cold(tenth) for _ in range(5)]
    cold = _cold(root)
    small = mean(before + [_cold(tenth) for _ in range(5)])
    site_size = megabytes(root / "site")
    report.cost(label, "Pullbook", cold, site_size)
    report.cost(label, "Pullbook, one page added", _rebuild(root, 100_000), None, cold)
    report.cost(f"{name}, 10,000", "Pullbook, around that build", small, None, cold)
    report.at_most(f"Time against 10,000, {label}", cold.wall / small.wall, 11, "times")
    report.at_most(f"Peak memory, {label}", cold.memory, 1500, "MB")
    report.at_most(f"Site size, {label}", site_size, 800, "MB")
    _searches(root / "site", label, report)


def _searches(site, label, report):
    searches = list(search_costs(site))
    for place, query, milliseconds, kilobytes in searches:
        report.line(f"search, {label}, {place}, {query!r}: {milliseconds:.0f} ms, {kilobytes:.0f} KB")
    report.at_most(f"Slowest search, {label}", max(search[2] for search in searches), 200, "ms")
    report.at_most(f"Heaviest search, {label}", max(search[3] for search in searches), 300, "KB")
