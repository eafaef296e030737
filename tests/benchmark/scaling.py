"""Ten times the input, and a site of 100,000 entries."""

import shutil
from functools import partial

from tests import growing
from tests.benchmark import inputs
from tests.benchmark.measure import cpu_times, megabytes
from tests.benchmark.report import Row, limit_row, ratio_row
from tests.benchmark.searching import search_rows

MOST_GROWTH = 12
_SHAPES = (
    ("repositories", growing.many_repositories, 100),
    ("reverts in a chain", growing.revert_chain, 200),
    ("tags", growing.many_tags, 100),
)


def growth(bench):
    """Compare cold builds of each shape with those of a tenth of its size."""
    for name, make, usual in _SHAPES:
        tenth = bench.scaled(usual, least=2)
        roots = [make(bench.scratch / f"{make.__name__}-{size}", size).root for size in (tenth * 10, tenth)]
        rounds = bench.in_turn(*(partial(bench.ours.cold, root) for root in roots))
        other = f"for {tenth:,}"
        yield ratio_row(f"Cold build with {tenth * 10:,} {name}", cpu_times(rounds), other, MOST_GROWTH)
        yield ratio_row("Its site", [[megabytes(root / "site") for root in roots]], other, MOST_GROWTH, "MB")


def largest(bench):
    """Build one very large site, once, and search it."""
    size, clone = bench.scaled(100_000, least=30), bench.scratch / "largest.git"
    inputs.history(clone, size)
    root = bench.site("largest", [{"repo": inputs.REPO, "git": str(clone), "contents": False}])
    cost = bench.ours.cold(root)
    yield Row(f"Cold build of {size:,} entries, `contents: false`", f"{cost.cpu:,.0f} s")
    yield limit_row("Its site", megabytes(root / "site"), 773, "MB")
    yield limit_row("Its peak memory", cost.memory, 1460, "MB")
    yield from search_rows(root / "site", size)
    shutil.rmtree(root)
