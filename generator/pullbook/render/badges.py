"""The small links on rows and entries. They are plain Markdown, which the plugin styles by their query."""

from pullbook.model import Entry, Key, Repository
from pullbook.render import wording
from pullbook.render.addresses import SEARCH, entry_page, with_query
from pullbook.render.escape import Markdown, escape, link
from pullbook.render.outline import Outline
from pullbook.render.templating import joined


class Badges:
    """Makes links for a page that is `up` from the output folder: `../`, or nothing for the front page."""

    def __init__(self, outline: Outline, up: str = "../") -> None:
        self.outline = outline
        self._up = up

    def to(self, label: str, page: str) -> Markdown:
        return link(label, self._up + page)

    def search(self, label: str, **filters: str) -> Markdown:
        return self.to(label, with_query(SEARCH, **filters))

    def state(self, entry: Entry) -> Markdown:
        return self.search(wording.status_label(entry), state=entry.status)

    def kind(self, entry: Entry) -> Markdown:
        return self.search(wording.kind_label(entry), kind=entry.verdict.kind)

    def components(self, entry: Entry) -> list[Markdown]:
        return [self.search(name, component=name) for name in entry.components]

    def author(self, entry: Entry) -> Markdown | None:
        name = entry.facts.byline
        return self.search(name, author=name) if name else None

    def credit(self, entry: Entry) -> Markdown | None:
        """The merger is named as the merger, and only when the author is unknown."""
        if author := self.author(entry):
            return joined(" ", "by", author)
        return escape(f"merged by {entry.facts.merged_by}") if entry.facts.merged_by else None

    def release(self, repository: Repository, tag: str | None) -> Markdown:
        return self.to(tag or "Unreleased", self.outline.release_page(repository, tag))

    def first_release(self, entry: Entry) -> Markdown | None:
        repository = self.outline.catalog.repository_of(entry)
        if entry.releases is None or not repository or not repository.releases:
            return None
        return self.release(repository, entry.first_release) if entry.releases or not entry.reverted else None

    def mention(self, label: str, key: Key, url: str | None) -> Markdown:
        """To our own entry where there is one."""
        if entry := self.outline.catalog.entries.get(key):
            return self.to(label, entry_page(entry))
        return link(label, url) if url else escape(label)

    def outcome(self, entry: Entry) -> Markdown | None:
        relation = wording.outcome(entry)
        if not relation:
            return None
        successor = self.mention(wording.reference(relation, entry.facts.repo), relation.key, None)
        return joined(" ", wording.link_label(relation).lower(), successor)

    def side_branch(self, entry: Entry) -> str | None:
        """Named only when the first listed branch lacks it."""
        repository = self.outline.catalog.repository_of(entry)
        is_aside = repository and entry.branches and repository.branches[0] not in entry.branches
        return f"on {entry.branches[0]}" if is_aside else None
