"""Sites that several tests share, and ways to inspect a built one."""

import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import yaml
from selectolax.lexbor import LexborHTMLParser

from pullbook.publish.starter import starter_files
from tests.repositories import GitRepository
from tests.support import Site, pull

PROJECT = Path(__file__).parent.parent

HOSTILE_TITLES = [
    "Keep __slots__ and *args in a_b_c",
    "Handle Box<T>, </div> and <b>bold</b>",
    "[core|io] Use {{ braces }} and {% tags %} {: .big }",
    "R&D &lt;draft&gt; &copy;",
    "Ignore [text](target) ~~and~~ ![image](x.png) :smile: ==this== $x$",
    '--- "yaml": marks # here #',
    "=HYPERLINK(A1)",
    "<img src=x onerror=window.pwned=1><script>window.pwned=1</script>",
    '--8<-- "mkdocs.yml"',
    "1. 修正 naïve \\* backslash 🚀",
]
HOSTILE_BODY = """\
<script>window.pwned=1</script><img src=x onerror="window.pwned=1">

[run](javascript:window.pwned=1) and map<string> stay text.
{: onclick="window.pwned=1"}

--8<-- "mkdocs.yml"

<div markdown="1"><!-- /pb:rows --></div></div></article>

````
```
--8<-- "mkdocs.yml"

\t
```
````
"""
RICH_BODY = """\
Reads are now cached between runs. It follows #1.

> [!WARNING]
> Clear the old cache first.

| Before | After |
| --- | --- |
| 9 s | 2 s |

```python
cache = open_cache("dir")  # once
```

![Timings](https://example.com/timings.png)

## Checklist

- [x] I added tests
"""


def starter_look():
    config = yaml.safe_load(starter_files("mkdocs.yml")["mkdocs.yml"].replace("!ENV", ""))
    return {"theme": config["theme"]}


def five_seeds(root):
    """The project's own site."""
    site = Site(root)
    shutil.copy(PROJECT / "mkdocs.yml", root)
    shutil.copytree(PROJECT / "seeds", root / "seeds", dirs_exist_ok=True)
    shutil.copytree(
        PROJECT / "docs", root / "docs", dirs_exist_ok=True, ignore=shutil.ignore_patterns("changelog")
    )
    return site


def hostile(root):
    site = Site(root)
    site.seed(*(pull(n, title, body=HOSTILE_BODY) for n, title in enumerate(HOSTILE_TITLES, 1)))
    return site


STORIED_SETTINGS = {
    "projects": [{"name": "App", "repos": ["octo/app"]}],
    "history": [{"repo": "octo/app", "git": "app.git", "private": False}],
}


def storied(root):
    """Releases, a patch line with a fix of its own, a revert, and saved pull requests in every state.

    v1.0 has #1. v1.0.1 adds #2 (picked) and #9. v1.1 adds #2, #3, #4 and #7. #5 is reverted; #8 unreleased.
    """
    site = Site(root)
    site.configure(STORIED_SETTINGS, **starter_look())
    app = GitRepository(root / "app.git")
    app.commit("Add the parser for nested tables (#1)", at="2026-01-05T10:00:00+00:00")
    app.tag("v1.0")
    app.branch("stable")
    fix = app.commit("[io] Fix a crash on empty files (#2)", at="2026-01-13T10:00:00+00:00")
    app.commit("feat!: drop the legacy loader (#3)")
    app.commit("Cache reads between runs (#4)", at="2026-01-21T10:00:00+00:00")
    risky = app.commit("Add streaming of partial results (#5)")
    app.revert(risky, number=6)
    app.commit("chore: bump the linter (#7)")
    app.tag("v1.1")
    app.pick(fix, "stable")
    app.commit("Fix the stable installer's path (#9)", "stable")
    app.tag("v1.0.1", "stable")
    app.commit("Document the cache folder (#8)", at="2026-02-03T10:00:00+00:00")
    ada = {"login": "ada"}
    site.seed(
        pull(4, "Cache reads between runs", mergedAt="2026-01-21T10:00:00Z", author=ada, body=RICH_BODY),
        pull(5, "Add streaming of partial results", mergedAt="2026-01-22T10:00:00Z", author=ada),
        pull(10, "Add a plugin system", state="OPEN", createdAt="2026-02-01T09:00:00Z"),
        pull(11, "Rewrite it all", state="CLOSED", closedAt="2026-02-02T09:00:00Z"),
    )
    site.write("seeds/cache.note.md", "---\npr: octo/app#4\n---\nWe need this for the **nightly** run.\n")
    return site


def dom(file):
    return LexborHTMLParser(Path(file).read_text("utf-8"))


def texts(file, selector):
    return [" ".join(node.text().split()) for node in dom(file).css(selector)]


def tree(folder):
    return {f.relative_to(folder).as_posix(): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def broken_links(folder):
    """Every relative link, script, style and image of the built site that leads nowhere."""
    broken = []
    for file in folder.rglob("*.html"):
        if file.name == "404.html":
            continue
        for node in dom(file).css("[href], [src]"):
            address = urlsplit(node.attributes.get("href") or node.attributes.get("src") or "")
            if address.scheme or not address.path:
                continue
            target = (file.parent / unquote(address.path)).resolve()
            target = target / "index.html" if target.is_dir() else target
            if not (target.is_file() and target.is_relative_to(folder)):
                broken.append(f"{file.relative_to(folder)}: {address.path}")
    return broken
