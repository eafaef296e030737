"""How soon a reader sees the first result, and how much that takes to download."""

import gzip
import sys
from contextlib import ExitStack
from statistics import median
from urllib.parse import unquote

from playwright.sync_api import Error, sync_playwright

from tests.benchmark.bench import RELEASED
from tests.benchmark.inputs import ERROR
from tests.benchmark.measure import RunError
from tests.benchmark.report import ratio_row
from tests.browsing import launch, served

QUERIES = {
    "a word": "tensor",
    "the commonest word": "the",
    "two letters": "gr",
    "two words": "kernel memory",
    "a filter": "kind:fix cache",
    "a misspelt word": "gradeint",
    "a phrase": '"gradient buffer"',
    "a log line": f"[rank3]: 2026-01-05 10:32:07 {ERROR}",
}

# Sets `elapsed` once the first result, close match or spelling has been drawn.
_TIMER = """(box) => {
  const start = performance.now();
  new MutationObserver(() => {
    if (document.querySelector(".pb-find__option:not(.pb-find__all)"))
      requestAnimationFrame(() => setTimeout(() => (window.elapsed ??= performance.now() - start)));
  }).observe(document.body, { childList: true, subtree: true });
  box.focus();
}"""


def search_rows(sites, size, pairs):
    """Yield the heaviest and the slowest search on our site and the other. Each has a fresh profile."""
    queries = QUERIES | {"a number": str(size // 3)}
    with ExitStack() as stack:
        browser = launch(stack.enter_context(sync_playwright()))
        roots = [stack.enter_context(served(site)) for site in sites]
        served_sites = list(zip(sites, roots, strict=True))
        sizes = [[_kilobytes(browser, *each, query) for each in served_sites] for query in queries.values()]
        # In rounds, so that a few slow seconds do not take all the runs of one query.
        rounds = [
            [[_milliseconds(browser, root, query) for root in roots] for query in queries.values()]
            for _ in range(pairs)
        ]
    times = [list(map(median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)]
    for name, (ours, theirs), (download, _) in zip(queries, times, sizes, strict=True):
        print(f"{ours:7.0f} ms, against {theirs:.0f} {download:7.0f} KB  search for {name}", file=sys.stderr)
    heaviest, slowest = (list(map(max, zip(*table, strict=True))) for table in (sizes, times))
    yield ratio_row("Its largest first download for a search", [heaviest], RELEASED, 1, "KB", 300)
    yield ratio_row("Its slowest first search result", [slowest], RELEASED, 1, "ms", 200)


def _milliseconds(browser, root, query):
    """Nothing listens to requests here: the server shares this process, and would wait for the listener."""
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{root}index.html", wait_until="networkidle")
        return _search(page, query)


def _kilobytes(browser, site, root, query):
    with browser.new_context() as context:
        page = context.new_page()
        fetched = []
        page.on(
            "request", lambda request: fetched.append(unquote(request.url[len(root) :].partition("?")[0]))
        )
        page.goto(f"{root}index.html", wait_until="networkidle")
        if early := [path for path in fetched if "/assets/index/" in path]:
            raise RunError(f"the index loaded before it was wanted: {early}")
        fetched.clear()
        _search(page, query)
        page.wait_for_timeout(500)  # for what loads just after the first result
    return sum(len(gzip.compress((site / path).read_bytes())) for path in fetched) / 1000


def _search(page, query):
    """From focusing the header's box on the front page, so loading the search code counts too."""
    try:
        page.locator(".pb-find__input").evaluate(_TIMER)
        page.keyboard.insert_text(query)
        return page.wait_for_function("window.elapsed", polling=200).json_value()
    except Error as error:
        raise RunError(f"a search for {query!r} showed no result: {error.message}") from None
