"""The `pullbook` block of mkdocs.yml. The reference is made from each setting's docstring."""

import datetime
import re
from pathlib import PurePosixPath
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from pullbook.github import GITHUB, RepoKey
from pullbook.github.references import HOST, REPO
from pullbook.model import Kind

# Names that the changelog's own pages, or Windows, have taken.
RESERVED_SLUGS = re.compile(r"assets|followed|index|search|upgrade|weeks|con|prn|aux|nul|com\d|lpt\d")


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f"{text!r} is not a regular expression: {error}") from None
    return text


def _slug(text: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,79}", text):
        raise ValueError(f"{text!r} must be lower-case letters, digits and hyphens")
    if RESERVED_SLUGS.fullmatch(text):
        raise ValueError(f"{text!r} is a reserved name; choose another")
    return text


def _repo(text: str) -> str:
    if not re.fullmatch(rf"(?:{HOST}/)?{REPO}", text):
        raise ValueError(f"{text!r} must be owner/name, or host/owner/name")
    return text


def _subfolder(text: str) -> str:
    path = PurePosixPath(text.replace("\\", "/"))
    if not path.parts or not all(re.fullmatch(r"\w[\w.-]*", part, re.ASCII) for part in path.parts):
        raise ValueError(f"{text!r} must be a folder inside docs_dir, named in letters, digits and hyphens")
    return str(path)


def _python(value: object) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"\d\.\d{1,2}(?:\.\d{1,2})?", value):
        raise ValueError('write a version in quotes, such as "3.10", which YAML would otherwise read as 3.1')
    return value


def _platform(text: str) -> str:
    if not re.fullmatch(r"(?:linux|macos|windows)(?:-x86_64|-arm64)?", text):
        raise ValueError(f"{text!r} must be linux, macos or windows, perhaps with -x86_64 or -arm64")
    return text


def _listed(value: object) -> object:
    """A key whose items are all commented out is an empty list."""
    return () if value is None else value


def _keyed(value: object) -> object:
    """A key whose lines are all commented out is an empty block."""
    return {} if value is None else value


Pattern = Annotated[str, AfterValidator(_pattern)]
Text = Annotated[str, Field(min_length=1)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_listed)]
Patterns = Annotated[tuple[Pattern, ...], BeforeValidator(_listed)]


class _Block(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        defer_build=True,
        use_attribute_docstrings=True,
    )


class ProjectRule(_Block):
    name: Text
    """The name that the site shows."""
    slug: Annotated[str, AfterValidator(_slug)] | None = None
    """The name of its folder on the site. By default it is made from `name`."""
    repos: Texts = ()
    """Globs that match `owner/name`. A fork also matches by its parent's name."""
    titles: Patterns = ()
    """Regular expressions for the titles of saved pages with no repository. Case is ignored."""


class HistorySource(_Block):
    repo: Annotated[str, AfterValidator(_repo)]
    """`owner/name`, or `host/owner/name` on GitHub Enterprise."""
    git: Text | None = None
    """A local clone, which Pullbook only reads, or a URL for `sync` to clone.
    By default it is the repository's URL on GitHub."""
    branches: Texts = ()
    """The branches where changes land, in order. If unset, the default branch is used."""
    tags: Pattern | None = None
    """A regular expression for the tags that are releases. If unset, all final versions are."""
    since: datetime.date | None = None
    """Leave out what landed before this day."""
    contents: bool = True
    """Read the files that commits change. With `false`, only messages and changelogs are read."""
    source: Texts = ()
    """Globs for the files that make up its interface. By default they are detected."""
    watch: Texts = ()
    """Globs for the paths that matter to you, which `log --watched` and a feed report on."""
    packages: Texts = ()
    """Its package names in your files of pins. By default they come from its packaging files."""
    pin: Text | None = None
    """The release, version or commit that you run. It outranks `stack.pins`."""
    api: bool = False
    """Have `sync` also fetch every pull request's labels and description."""
    private: bool | None = None
    """Whether the repository is private. If unset, `sync` finds out."""

    @property
    def host(self) -> str:
        """The host that `repo` names, or else github.com."""
        return self.repo.split("/")[0].lower() if self.repo.count("/") == 2 else GITHUB

    @property
    def name(self) -> str:
        """`owner/name`, without the host."""
        return "/".join(self.repo.split("/")[-2:])

    @property
    def key(self) -> RepoKey:
        """What identifies the repository."""
        return RepoKey.of(self.host, self.name)

    @property
    def is_remote(self) -> bool:
        """Whether `sync` keeps the clone. `git@host:path` is a URL too, but `C:\\clone` is not."""
        return self.git is None or bool(re.match(r"[a-z][a-z0-9+]*://|[^/\\:]{2,}:", self.git))


class KindRule(_Block):
    kind: Kind
    """The kind that a matching entry gets."""
    labels: Texts = ()
    """An entry matches if it has one of these labels. Case is ignored."""
    titles: Patterns = ()
    """An entry matches if its title fits one of these regular expressions. Case is ignored."""

    @model_validator(mode="after")
    def _can_match(self) -> Self:
        if not self.labels and not self.titles:
            raise ValueError("a rule needs `labels` or `titles`")
        return self


class Stack(_Block):
    pins: Texts = ()
    """Files that say which versions you run, such as `uv.lock` or a Dockerfile."""
    python: Annotated[str, BeforeValidator(_python)] | None = None
    """The Python that markers are decided for, as in `"3.12"`. By default your files tell it."""
    platform: Annotated[str, AfterValidator(_platform)] = "linux"
    """Where you run: `linux`, `macos` or `windows`, perhaps with `-x86_64` or `-arm64`."""
    code: Texts = ()
    """Folders or files of your own code, which is read and never run."""
    publish_code: bool = False
    """Show your files' names and lines on the site, and not only counts."""


class Settings(_Block):
    seeds: Text = "seeds"
    """The folder of saved pages, JSON and notes."""
    output: Annotated[str, AfterValidator(_subfolder)] = "changelog"
    """The folder under `docs_dir` that Pullbook writes."""
    projects: Annotated[tuple[ProjectRule, ...], BeforeValidator(_listed)] = ()
    """Groups of entries. The first match wins. An unmatched repository is its own project."""
    history: Annotated[tuple[HistorySource, ...], BeforeValidator(_listed)] = ()
    """The repositories whose git histories show what landed, was released and was reverted."""
    stack: Annotated[Stack, BeforeValidator(_keyed)] = Field(default_factory=Stack)
    """The versions that you run, and your own code."""
    kinds: Annotated[tuple[KindRule, ...], BeforeValidator(_listed)] = ()
    """Your rules for kinds, tried in order before the built-in ones."""
    publish_private: bool = False
    """Include entries from private repositories."""
