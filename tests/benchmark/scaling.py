"""Ten times the input, and a site of 100,000 entries."""

import shutil
from functools import partial

from tests import growing
from tests.benchmark import inputs
from tests.benchmark.bench import RELEASED
from tests.benchmark.measure import figures, megabytes
from tests.benchmark.report import ratio_row
from tests.benchmark.searching import search_rows

MOST_GROWTH = 12


def tags(bench):
    """Ten times the tags."""
    return _tenfold(bench, "tags", growing.many_tags, 100)


def growth(bench):
    """Ten times the repositories, and the reverts."""
    yield from _tenfold(bench, "repositories", growing.many_repositories, 100)
    yield from _tenfold(bench, "reverts in a chain", growing.revert_chain, 200)


def largest(bench):
    """Build one very large site, once with each side, and search both."""
    size, clone = bench.scaled(100_000, least=30), bench.scratch / "largest.git"
    inputs.history(clone, size)
    history = [{"repo": inputs.REPO, "git": str(clone), "contents": False}]
    roots = [bench.site(name, history) for name in ("largest", "largest-released")]
    costs = [[bench.ours.cold(roots[0]), bench.released.cold(roots[1])]]
    sites = [root / "site" for root in roots]
    yield ratio_row(f"A first build of {size:,} entries, `contents: false`", figures(costs), RELEASED)
    yield ratio_row("Its site", [list(map(megabytes, sites))], RELEASED, unit="MB", limit=773)
    yield ratio_row("Its peak memory", figures(costs, "memory"), RELEASED, 1, "MB", 1460)
    yield from search_rows(sites, size, bench.pairs)
    for root in roots:
        shutil.rmtree(root)


def _tenfold(bench, name, make, usual):
    """Compare first builds of a shape with those of a tenth of its size."""
    tenth = bench.scaled(usual, least=2)
    roots = [make(bench.scratch / f"{make.__name__}-{size}", size).root for size in (tenth * 10, tenth)]
    rounds = bench.in_turn(*(partial(bench.ours.cold, root) for root in roots))
    other = f"for {tenth:,}"
    yield ratio_row(f"A first build with {tenth * 10:,} {name}", figures(rounds), other, MOST_GROWTH)
    yield ratio_row("Its site", [[megabytes(root / "site") for root in roots]], other, MOST_GROWTH, "MB")
