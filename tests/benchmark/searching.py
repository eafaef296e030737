"""How soon a reader sees the first result, and how much that takes to download."""

import gzip
from contextlib import ExitStack
from itertools import product
from statistics import median
from urllib.parse import unquote

from playwright.sync_api import sync_playwright

from tests.browsing import launch, served

QUERIES = ["tensor", "the", "gr", "kernel memory", "4321", "kind:fix cache"]
REPEATS = 5

# Resolves once the frame that shows the first result has been drawn.
_TIMER = """() => {
  window.elapsed = new Promise((resolve) => {
    document.addEventListener("focusin", () => {
      const start = performance.now();
      new MutationObserver(() => {
        if (document.querySelector("[data-pullbook-result]"))
          requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
      }).observe(document.body, { childList: true, subtree: true });
    }, { once: true });
  });
}"""


def search_costs(site):
    """Yield the place, the query, milliseconds and gzipped KB. Each search is in a fresh browser profile."""
    with ExitStack() as stack:
        browser = launch(stack.enter_context(sync_playwright()))
        roots = {"served": stack.enter_context(served(site)), "file://": f"{site.as_uri()}/"}
        cases = list(product(roots, QUERIES))
        # In rounds, so that a few slow seconds do not take all the runs of one case.
        rounds = [[_milliseconds(browser, roots[place], q) for place, q in cases] for _ in range(REPEATS)]
        for (place, query), *times in zip(cases, *rounds, strict=True):
            yield place, query, median(times), _kilobytes(browser, site, roots[place], query)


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
            raise SystemExit(f"the index loaded before it was wanted: {early}")
        fetched.clear()
        _search(page, query)
    return sum(len(gzip.compress((site / path).read_bytes())) for path in fetched) / 1000


def _search(page, query):
    """From focusing the header's box on the front page, so loading the search code counts too."""
    page.evaluate(_TIMER)
    page.keyboard.press("/")
    page.keyboard.insert_text(query)
    return page.evaluate("window.elapsed")
