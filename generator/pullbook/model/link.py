"""A tie between two changes, with its evidence."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from pullbook.github import GITHUB, issue_url, web_url
from pullbook.model.record import Key

LinkType = Literal[
    "reverts", "reverted_by", "relands", "relanded_by", "backports", "backported_by", "ports", "ported_by",
    "supersedes", "superseded_by", "depends_on", "needed_by", "closes",
]  # fmt: skip

_LINK_PAIRS: Mapping[LinkType, LinkType] = {
    "reverts": "reverted_by",
    "relands": "relanded_by",
    "backports": "backported_by",
    "ports": "ported_by",
    "supersedes": "superseded_by",
    "depends_on": "needed_by",
}
INVERSE_LINKS = {**_LINK_PAIRS, **{inverse: kind for kind, inverse in _LINK_PAIRS.items()}}


@dataclass(frozen=True, slots=True, kw_only=True)
class Link:
    """A tie from an entry to another pull request, issue or commit."""

    type: LinkType
    host: str = GITHUB
    repo: str | None
    number: int | None = None
    commit: str | None = None
    certain: bool
    evidence: str  # a sentence for people

    @property
    def key(self) -> Key:
        """The key of its target."""
        return Key.of(self.host, self.repo, self.number, self.commit)

    @property
    def url(self) -> str | None:
        """The address of its target."""
        if self.type == "closes" and self.repo:
            return issue_url(self.host, self.repo, self.number)
        return web_url(self.host, self.repo, self.number, self.commit)
