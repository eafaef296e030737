"""A real browser on a built site, from file:// or from a server under a sub-path."""

import re
import shutil
import sys
import threading
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import Error, sync_playwright

SUB_PATH = "/some-repo/"
AXE = Path(sys.prefix, "node_modules", "axe-core", "axe.min.js")
QUIET_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# The headless shell has no window to prepare, so it opens a page for a third of the work.
CHROMIUMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")

# A page is opened from a file, where the least is allowed. A test with this mark runs from a server too,
# since it depends on how scripts are loaded, on addresses, on history or on the page's origin.
also_served = pytest.mark.parametrize("visit", ["file", "sub-path"], indirect=True)


class PagesServer(ThreadingHTTPServer):
    request_queue_size = 64  # the default of 5 drops some of a page's parallel requests


class PagesHandler(SimpleHTTPRequestHandler):
    """Serves a folder as GitHub Pages does: under a sub-path, with 404.html for whatever is missing."""

    def translate_path(self, path):
        inside = path.startswith(SUB_PATH)
        return super().translate_path(path[len(SUB_PATH) - 1 :] if inside else "/outside-the-site")

    def send_error(self, code, message=None, explain=None):
        body = Path(self.directory, "404.html").read_bytes()
        self.send_response(code)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def served(folder):
    """Yield the site's address."""
    with PagesServer(("127.0.0.1", 0), partial(PagesHandler, directory=folder)) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{SUB_PATH}"
        finally:
            server.shutdown()
            thread.join()


def on_path(programs):
    return next(filter(None, map(shutil.which, programs)), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=on_path(CHROMIUMS), args=QUIET_FLAGS)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        try:
            chromium = launch(playwright)
        except Error:
            pytest.skip("no Chromium: install one on PATH, or run `.venv/bin/playwright install chromium`")
        yield chromium
        chromium.close()


def watched_page(context, root, faults):
    """A page that adds to `faults` on any console complaint, and on any request outside `root`."""

    def refuse(route):
        faults.append(f"request outside the site: {route.request.url}")
        route.abort()

    context.set_default_timeout(15_000)
    # Playwright matches a pattern itself, where a function would be asked about every request.
    context.route(re.compile(f"^(?!{re.escape(root)})"), refuse)
    page = context.new_page()
    page.on("console", lambda m: m.type in ("error", "warning") and faults.append(f"console: {m.text}"))
    page.on("pageerror", lambda error: faults.append(f"script: {error}"))
    return page


@pytest.fixture
def visit(request, browser):
    """`visit(site_folder, "changelog/search.html?q=x", color_scheme="dark")` returns a Playwright page."""
    faults, is_served = [], getattr(request, "param", "file") == "sub-path"
    with ExitStack() as stack:

        def open_page(folder, path="index.html", **context_options):
            root = stack.enter_context(served(folder)) if is_served else f"{folder.as_uri()}/"
            page = watched_page(stack.enter_context(browser.new_context(**context_options)), root, faults)
            page.goto(root + path)
            return page

        yield open_page
    assert faults == []


@pytest.fixture
def axe():
    """`axe(page)` lists the page's serious and critical accessibility violations."""
    if not AXE.exists():
        pytest.skip("no axe-core: `make test` installs it when npm is on PATH")

    def violations(page):
        if not page.evaluate("!!window.axe?.run"):
            page.evaluate(AXE.read_text("utf-8"))
        found = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")["violations"]
        return [
            f"{violation['id']}: {node['html'][:120]}: {node['failureSummary']}"
            for violation in found
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]

    return violations
