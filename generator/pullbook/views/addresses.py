"""Where each generated file lives, relative to the output folder."""

import re
from functools import lru_cache
from urllib.parse import quote, urlencode

from pullbook.github import GITHUB, RepoKey
from pullbook.model import Entry, Project
from pullbook.text.slugs import fingerprint, slugify
from pullbook.views.parts import Query

FRONT = "index.md"
SEARCH = "search.md"
UPGRADE = "upgrade.md"
WEEKS = "weeks/index.md"
FOLLOWED = "followed/all.md"
FEED = "feed.xml"
FOLLOWED_FEED = "followed.xml"
WATCHED_FEED = "watched.xml"
MINE_FEED = "mine.xml"
JSON = "entries.json"
RELEASES = "releases.md"
SCHEMA = "entries.schema.json"

# People share these two with a query, so they keep one address under either style of URL.
ALWAYS_HTML = (SEARCH, UPGRADE)


def entry_page(entry: Entry) -> str:
    """Return the path of an entry's page."""
    return f"{entry.project.slug}/{entry.path.rpartition('/')[2]}"


def project_file(project: Project, name: str = "index.md") -> str:
    """Return a path in a project's folder. Only an entry's name may start with a digit or `commit-`."""
    return f"{project.slug}/{name}"


@lru_cache(maxsize=8192)
def release_page(project: Project, repository: RepoKey, tag: str | None) -> str:
    """Return the path of a release's page, or with no tag that of what is unreleased."""
    host, repo = repository
    name = repo.replace("/", ".")
    if host != GITHUB or "--" in name or name.endswith("."):
        name = f"{slugify(repo)}-{fingerprint(host, repo)}"
    if tag is None:
        return project_file(project, f"unreleased-{name}.md")
    if "--" in tag or not re.fullmatch(r"[a-z0-9._-]{1,80}", tag):
        tag = f"{slugify(tag)}-{fingerprint(tag)}"
    return project_file(project, f"release-{name}--{tag}.md")


def week_page(week: str) -> str:
    """Return the path of a week's digest."""
    return f"weeks/{week}.md"


def nth_page(first: str, number: int) -> str:
    """Return the path of one page of a list, counting from 1."""
    if number == 1:
        return first
    if first.endswith("/index.md"):
        return f"{first.removesuffix('index.md')}page-{number}.md"
    return f"{first.removesuffix('.md')}--page-{number}.md"


@lru_cache(maxsize=8192)
def query_string(query: Query) -> str:
    """Spell a query as in `?kind=fix`, or as nothing when it is empty."""
    return f"?{urlencode(query, quote_via=quote)}" if query else ""


def site_url(page: str, directory_urls: bool) -> str:
    """Return a Markdown page's URL, as MkDocs gives it."""
    stem = page.removesuffix(".md")
    if not directory_urls or page in ALWAYS_HTML:
        return f"{stem}.html"
    return stem.removesuffix("index") if f"/{stem}".endswith("/index") else f"{stem}/"
