"""Where each generated file lives, relative to the output folder."""

import re
from functools import lru_cache
from urllib.parse import quote

from pullbook.model import GITHUB, Entry, Project, Repository
from pullbook.text.slugs import fingerprint, slugify

FRONT = "index.md"
SEARCH = "search.md"
UPGRADE = "upgrade.md"
WEEKS = "weeks/index.md"
FOLLOWED = "followed/all.md"
FEED = "feed.xml"
FOLLOWED_FEED = "followed.xml"
SCHEMA = "entries.schema.json"

# People share these two with a query, so they keep one address under either style of URL.
ALWAYS_HTML = (SEARCH, UPGRADE)


def entry_page(entry: Entry) -> str:
    return f"{entry.project.slug}/{entry.path.rpartition('/')[2]}"


def project_file(project: Project, name: str = "index.md") -> str:
    """An entry's name starts with a digit or `commit-`, so no other name here may."""
    return f"{project.slug}/{name}"


def release_page(project: Project, repository: Repository, tag: str | None) -> str:
    """With no tag, the page of what is unreleased."""
    repo = repository.repo.lower()
    name = repo.replace("/", ".")
    if repository.host != GITHUB or "--" in name or name.endswith("."):
        name = f"{slugify(repo)}-{fingerprint(repository.host, repo)}"
    if tag is None:
        return project_file(project, f"unreleased-{name}.md")
    is_plain = re.fullmatch(r"[a-z0-9._-]{1,80}", tag) and "--" not in tag
    return project_file(
        project, f"release-{name}--{tag if is_plain else f'{slugify(tag)}-{fingerprint(tag)}'}.md"
    )


def week_page(week: str) -> str:
    return f"weeks/{week}.md"


def nth_page(first: str, number: int) -> str:
    if number == 1:
        return first
    if first.endswith("/index.md"):
        return f"{first.removesuffix('index.md')}page-{number}.md"
    return f"{first.removesuffix('.md')}--page-{number}.md"


@lru_cache(maxsize=8192)
def with_query(page: str, **values: str) -> str:
    return page + "?" + "&".join(f"{key}={quote(value, safe='')}" for key, value in values.items())


def site_url(page: str, directory_urls: bool) -> str:
    """A Markdown page's URL, as MkDocs gives it."""
    stem = page.removesuffix(".md")
    if not directory_urls or page in ALWAYS_HTML:
        return f"{stem}.html"
    return stem.removesuffix("index") if f"/{stem}".endswith("/index") else f"{stem}/"
