"""Finds Pullbook's settings in mkdocs.yml, and the paths that follow from them."""

import difflib
import io
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from mkdocs.exceptions import MkDocsException
from mkdocs.utils.yaml import get_yaml_loader, yaml_load
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from pullbook.github import RepoKey
from pullbook.problems import Problem, UsageError
from pullbook.settings.origins import Route, local_folders, route_from
from pullbook.settings.own_code import identities_along, identities_of_code
from pullbook.settings.schema import HistorySource, KindRule, ProjectRule, Settings, Stack
from pullbook.text.encoding import decode

SYNCED = "synced"

BLOCKS: Mapping[str, type[BaseModel]] = {
    "projects": ProjectRule,
    "history": HistorySource,
    "stack": Stack,
    "kinds": KindRule,
}

_PLAIN_WORDS = {
    "missing": "is required",
    "tuple_type": "must be a list, such as [one, two]",
    "model_type": "must be a block of `key: value` lines",
}


def folder_url(site_url: object) -> str | None:
    """Return a site's address with one final slash, so that a path can follow it."""
    return f"{str(site_url).rstrip('/')}/" if site_url else None


@dataclass(frozen=True, slots=True, kw_only=True)
class Workspace:
    """A site's settings, with their paths resolved.

    `settings.history` never has a repository that holds the user's own code, however the workspace is made.
    """

    config_file: Path
    settings: Settings
    docs: Path
    site_name: str = "Changelog"
    site_url: str | None = None
    directory_urls: bool = False
    # The histories that were listed and are left out, each with the item of `stack.code` that it holds
    left_out: Mapping[HistorySource, str] = field(init=False, compare=False)

    def __post_init__(self) -> None:
        listed = self.settings.history
        left_out = self.holding(self.settings.stack.code, listed)
        object.__setattr__(self, "left_out", left_out)
        if left_out:
            kept = tuple(source for source in listed if source not in left_out)
            object.__setattr__(self, "settings", self.settings.model_copy(update={"history": kept}))

    @property
    def problems(self) -> list[Problem]:
        """A warning for each history that is left out."""
        return [
            Problem(
                self.config_file.name,
                f"{source.repo} holds your own code, {code}, so it is not read as a history. "
                f"Take it out of `history`, or take {code} out of `stack.code` if that is not yours.",
                "warning",
            )
            for source, code in self.left_out.items()
        ]

    @property
    def root(self) -> Path:
        """The folder that holds the settings file."""
        return self.config_file.parent

    @property
    def seeds(self) -> Path:
        """The folder of saved pages, JSON and notes."""
        return self.root / self.settings.seeds

    @property
    def synced(self) -> Path:
        """The folder under `seeds` that `sync` writes."""
        return self.seeds / SYNCED

    @property
    def output(self) -> Path:
        """The folder under `docs` that Pullbook writes."""
        return self.docs / self.settings.output

    @property
    def cache(self) -> Path:
        """The folder for what can be fetched or computed again."""
        return self.root / ".cache" / "pullbook"

    @property
    def watched(self) -> dict[RepoKey, tuple[str, ...]]:
        """The `watch` globs of each history that has some."""
        return {source.key: source.watch for source in self.settings.history if source.watch}

    def source_of(self, repository: RepoKey) -> HistorySource:
        """The settings of a repository that is listed under `history`."""
        return next(source for source in self.settings.history if source.key == repository)

    def path_of(self, written: str) -> Path:
        """Where a path in the settings leads."""
        return self.root / Path(written).expanduser()

    def clone_of(self, source: HistorySource) -> Path:
        """Where a history's clone is: the user's own, or the one that `sync` keeps."""
        if source.git and not source.is_remote:
            return self.path_of(source.git)
        return self.cache / "clones" / source.host.replace(":", "_") / f"{source.name.lower()}.git"

    def published_of(self, source: HistorySource) -> Path:
        """Where `sync` keeps a history's releases from GitHub.

        The Pages workflow keeps what bears a public repository's name among the clones, and deletes the rest.
        """
        return self.cache / "clones" / source.host.replace(":", "_") / source.name.lower() / "releases.json"

    def folders_of(self, source: HistorySource) -> list[Path]:
        """Every folder on this machine that may hold a history: its clone, and what a `file://` URL names."""
        folders = [self.clone_of(source), *local_folders(source.git or "", self.root)]
        return [folder.parent if folder.name == ".git" else folder for folder in folders]

    def route_of(self, source: HistorySource) -> Route:
        """Where a history's `git` leads, through any local clones."""
        return route_from(source.git or "", self.root)

    def holding(self, code: Collection[str], sources: Collection[HistorySource]) -> dict[HistorySource, str]:
        """Those repositories of which a clone holds one of the paths of `code`, each with the first such."""
        if not code or not sources:
            return {}
        by_path = {path: identities_of_code(self.path_of(path)) for path in code}
        found = {}
        for source in sources:
            identities = {source.name.lower(), *identities_along(self.route_of(source))}
            if held := [path for path in code if identities & by_path[path]]:
                found[source] = held[0]
        return found


def open_config(config_file: Path) -> io.BytesIO:
    """The file as the UTF-8 that MkDocs expects, however it was saved."""
    try:
        text = decode(config_file.read_bytes())
    except FileNotFoundError:
        raise UsageError(f"{config_file}: no such file. Run `pullbook init`, or name it with -f.") from None
    except OSError as error:
        raise UsageError(f"{config_file}: cannot be read: {error.strerror}.") from None
    stream = io.BytesIO(text.replace("\N{NO-BREAK SPACE}", " ").encode())
    stream.name = str(config_file.absolute())  # MkDocs resolves INHERIT and docs_dir against it
    return stream


def load_workspace(config_file: Path) -> Workspace:
    """Read a site's settings file."""
    config = _parse(config_file)
    config_path = config_file.absolute()
    return Workspace(
        config_file=config_path,
        settings=parse_settings(_plugin_options(config, config_file), str(config_file)),
        docs=config_path.parent / str(config.get("docs_dir") or "docs"),
        site_name=str(config.get("site_name") or "Changelog"),
        site_url=folder_url(config.get("site_url")),
        directory_urls=config.get("use_directory_urls") is not False,
    )


def written_settings(config_file: Path) -> Settings:
    """The settings just as the file has them, for editing it. All else uses those of a workspace."""
    return parse_settings(_plugin_options(_parse(config_file), config_file), str(config_file))


def parse_settings(options: object, place: str) -> Settings:
    """Check the plugin's options, and raise one error that lists everything wrong with them."""
    options = {} if options is None else options
    faults = list(_repeats(options))
    try:
        settings = Settings.model_validate(options)
    except ValidationError as error:
        faults = [*map(_explain, error.errors()), *faults]
    if faults:
        raise UsageError("\n  ".join([f"{place}: the pullbook settings are wrong:", *faults]))
    return settings


def _parse(config_file: Path) -> Mapping[str, Any]:
    loader = get_yaml_loader()
    # These tags matter to MkDocs alone, and resolving them imports whole packages.
    loader.add_constructor("!relative", lambda *_: None)
    loader.add_multi_constructor("tag:yaml.org,2002:python/name:", lambda *_: None)
    try:
        config: object = yaml_load(open_config(config_file), loader)
    except (MkDocsException, yaml.YAMLError, OSError, ValueError, TypeError, RecursionError) as error:
        raise UsageError(f"{config_file}: not valid YAML: {error.__context__ or error}") from None
    if not isinstance(config, dict):
        raise UsageError(f"{config_file}: expected `key: value` lines, such as `site_name: Changelog`.")
    return config


def _plugin_options(config: Mapping[str, Any], config_file: Path) -> object:
    found = list(_listings(config.get("plugins"), is_enabled=True))
    if not found:
        raise UsageError(f"{config_file}: `plugins` does not list pullbook. Add `- pullbook` under it.")
    return next((options for options, is_enabled in found if is_enabled), found[0][0])


def _listings(plugins: object, is_enabled: bool) -> Iterator[tuple[object, bool]]:
    """Yield the options of each listing of pullbook, also inside Material's `group`, and whether it is on."""
    for plugin in plugins if isinstance(plugins, list) else [plugins]:
        for name, options in plugin.items() if isinstance(plugin, dict) else [(plugin, None)]:
            if name == "pullbook" and isinstance(options, dict):
                # `enabled` is MkDocs' own, and any plugin takes it.
                own = {key: value for key, value in options.items() if key != "enabled"}
                yield own, is_enabled and options.get("enabled") is not False
            elif name == "pullbook":
                yield options, is_enabled
            elif name in ("group", "material/group") and isinstance(options, dict):
                yield from _listings(options.get("plugins"), is_enabled and bool(options.get("enabled")))


def _explain(error: ErrorDetails) -> str:
    steps = error["loc"]
    where = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip(".")
    if error["type"] == "extra_forbidden":
        known = (BLOCKS[str(steps[0])] if len(steps) > 1 else Settings).model_fields
        nearest = difflib.get_close_matches(str(steps[-1]), known, n=1, cutoff=0)[0]
        return f"{where}: unknown key. Did you mean `{nearest}`?"
    message = _PLAIN_WORDS.get(error["type"]) or error["msg"].removeprefix("Value error, ")
    if message.startswith("Input should"):
        message = f"{error['input']!r} {message.removeprefix('Input ')}"
    return f"{where or 'pullbook'}: {message}"


def _repeats(options: object) -> Iterator[str]:
    """Checked on the raw values, so that these faults are reported along with the others."""
    for block, key in (("projects", "name"), ("projects", "slug"), ("history", "repo")):
        items = options.get(block) if isinstance(options, dict) else None
        if isinstance(items, list):
            values = Counter(str(i[key]).lower() for i in items if isinstance(i, dict) and i.get(key))
            yield from (f"{block}: the {key} {v!r} is listed twice" for v, n in values.items() if n > 1)
