"""Reading one saved page, and printing one history."""

import timeit

from bs4 import BeautifulSoup

from pullbook.read import read_bytes
from tests.benchmark import inputs, peers
from tests.benchmark.builds import PULLBOOK
from tests.benchmark.measure import measure, typical_pair
from tests.support import Site


def page(report, file):
    data = file.read_bytes() if file else inputs.saved_page(400)
    [record] = read_bytes(data, "page.html").records
    assert record.state and record.body
    tools = (lambda: read_bytes(data, "page.html"), lambda: BeautifulSoup(data, "html.parser"))
    # In turn, so that both meet the machine at the same speeds.
    runs = [[min(timeit.repeat(tool, number=1, repeat=3)) for tool in tools] for _ in range(11)]
    ours, theirs = sorted(runs, key=lambda pair: pair[0] / pair[1])[len(runs) // 2]
    report.line(
        f"a {len(data) // 1000} KB page: Pullbook {ours * 1000:.1f} ms, BeautifulSoup {theirs * 1000:.0f} ms"
    )
    report.at_most("Reading a page, against BeautifulSoup's parse", ours / theirs, 0.1, "times")


def log(scratch, report, clone, tags):
    if not clone:
        inputs.history_site(scratch / "made", 10_000)
    clone = (clone or scratch / "made/engine.git").absolute()
    site = Site(scratch / "log", history=[{"repo": inputs.REPO, "git": str(clone), "tags": tags}])
    runs = [
        (
            measure(PULLBOOK, "log", "--format", "markdown", cwd=site.root),
            peers.git_cliff(clone, site.root, tags),
        )
        for _ in range(11)
    ]
    ours, theirs = typical_pair(runs)
    report.cost(clone.name, "Pullbook log", ours, None)
    report.cost(clone.name, "git-cliff", theirs, None, ours)
    report.at_most("`log --format markdown`, against git-cliff", ours.wall / theirs.wall, 1, "times")
