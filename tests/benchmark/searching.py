"""How soon a reader sees the first result, and how much that takes to download."""

import gzip
import sys
from contextlib import ExitStack
from statistics import median
from urllib.parse import unquote

from playwright.sync_api import Error, sync_playwright

from tests.benchmark.inputs import ERROR
from tests.benchmark.measure import RunError
from tests.benchmark.report import limit_row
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
REPEATS = 3

# Sets `elapsed` once the first result, close match or spelling has been drawn.
_TIMER = """(box) => {
  const start = performance.now();
  new MutationObserver(() => {
    if (document.querySelector(".pb-find__option:not(.pb-find__all)"))
      requestAnimationFrame(() => setTimeout(() => (window.elapsed ??= performance.now() - start)));
  }).observe(document.body, { childList: true, subtree: true });
  box.focus();
}"""


def search_rows(site, size):
    """Yield the heaviest and the slowest of the searches. Each is made in a fresh browser profile."""
    queries = QUERIES | {"a number": str(size // 3)}
    with ExitStack() as stack:
        browser = launch(stack.enter_context(sync_playwright()))
        root = stack.enter_context(served(site))
        sizes = {name: _kilobytes(browser, site, root, query) for name, query in queries.items()}
        heaviest = max(sizes, key=sizes.get)
        yield limit_row(f"Its largest first download for a search ({heaviest})", sizes[heaviest], 300, "KB")
        # In rounds, so that a few slow seconds do not take all the runs of one query.
        rounds = [[_milliseconds(browser, root, query) for query in queries.values()] for _ in range(REPEATS)]
    times = dict(zip(queries, map(median, zip(*rounds, strict=True)), strict=True))
    for name in queries:
        print(f"{times[name]:7.0f} ms {sizes[name]:7.0f} KB  search for {name}", file=sys.stderr)
    slowest = max(times, key=times.get)
    yield limit_row(f"Its slowest first search result ({slowest})", times[slowest], 200, "ms")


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
