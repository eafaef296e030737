"""The words that pages, feeds and the terminal share."""

from collections.abc import Mapping

from pullbook.github import bare_name
from pullbook.model import Deployments, Entry, Kind, Link, Record, Repository
from pullbook.text.english import count as count
from pullbook.text.english import day as day
from pullbook.text.english import series as series

KIND_HEADINGS: Mapping[Kind, str] = {
    "breaking": "Breaking changes",
    "security": "Security",
    "deprecation": "Deprecations",
    "feature": "Features and improvements",
    "performance": "Performance",
    "fix": "Fixes",
    "revert": "Reverts",
    "docs": "Documentation",
    "maintenance": "Maintenance",
}
# What is listed apart from the changes, by `Entry.status`.
APART_HEADINGS: Mapping[str, str] = {
    "open": "Open",
    "draft": "Drafts",
    "reverted": "Landed, then reverted",
    "closed": "Closed without merging",
    "unknown": "State unknown",
}


def days(first: str, last: str) -> str:
    """Spell a span of days as in `2 Mar 2026 to 8 Mar 2026`, or as one day if that is all."""
    return " to ".join(dict.fromkeys((day(first), day(last))))


def when(facts: Record) -> str | None:
    """Spell a record's day, with what it is the day of where that is not plain."""
    return f"{facts.date_label or ''} {day(facts.date)}".lstrip() if facts.date else None


def clip(text: str, longest: int) -> str:
    """Shorten text, at the end of a word if one is near."""
    if len(text) <= longest:
        return text
    words = text[:longest].rpartition(" ")[0]
    return (words if len(words) > longest // 2 else text[:longest]).rstrip(",;: ") + "…"


def reference(subject: Record | Link, home: str | None = None) -> str:
    """Name a change as `octo/app#7` or `octo/app@1a2b3c4`, without the repository when that is `home`."""
    repo = "" if (subject.repo or "").lower() == (home or "").lower() else subject.repo or ""
    if subject.number:
        return f"{repo}#{subject.number}"
    return f"{repo}@{(subject.commit or '')[:7]}".removeprefix("@")


def short_reference(facts: Record) -> str:
    """Name a change as `app#7`. A fork keeps its owner, which is all that tells it from its parent."""
    return reference(facts) if facts.fork_of else bare_name(reference(facts))


def release_name(repo: str, tag: str) -> str:
    """Name a release as `app v1.2`. A tag such as `app-1.2` names its repository itself."""
    return tag if tag.lower().startswith(repo.lower()) else f"{repo} {tag}"


def fork(facts: Record) -> str | None:
    """Name the repository that a record's is a fork of, if any."""
    return f"in a fork of {facts.fork_of}" if facts.fork_of else None


def title(facts: Record) -> str:
    """Return a record's title, or its name if it has none."""
    return facts.title or f"{'Pull request' if facts.number else 'Commit'} {reference(facts)}".strip()


def headline(facts: Record) -> str:
    """Name a change with its title, as in `octo/app#7 Add a cache`."""
    return f"{reference(facts)} {title(facts)}"


def kind_label(entry: Entry) -> str:
    """Name an entry's kind, as in `Fix` or `Probably breaking`."""
    kind = entry.verdict.kind
    if entry.verdict.is_guess:
        return f"{kind.capitalize()} (guess)"
    return f"Probably {kind}" if entry.verdict.probable else kind.capitalize()


def status_label(entry: Entry) -> str:
    """Name an entry's state, as in `Merged`."""
    return "State unknown" if entry.status == "unknown" else entry.status.capitalize()


def link_label(link: Link) -> str:
    """Name a link's type, as in `Reverted by` or `Probably re-lands`."""
    words = link.type.replace("_", " ").replace("reland", "re-land")
    return words.capitalize() if link.certain else f"Probably {words}"


def copy_place(entry: Entry) -> str | None:
    """Say where an entry's commit is, when that is not the branch that it was merged into."""
    return f"on {entry.landed_on}" if entry.own_merge and entry.landed_on else None


def left_out(repository: Repository, old: str | None, new: str | None) -> str | None:
    """Warn that `since` hides changes between two releases, if it does."""
    if repository.since and repository.hides_changes(old, new):
        return f"This list is incomplete: it leaves out what landed before {day(repository.since)}."
    return None


def deployments(group: Deployments) -> str:
    """Sum up the deployments to one environment."""
    return f"{count(group.count, 'deployment')} to {group.environment}, {group.failed or 'none'} failed"
