"""The histories that are measured: real clones, which are never changed, or made ones."""

from contextlib import contextmanager
from pathlib import Path

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tests.benchmark import inputs
from tests.benchmark.measure import RunError
from tests.growing import commit
from tests.repositories import git

NEW_COMMITS = 20
_MADE = ("engine", "trainer", "probe")


class _Block(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Source(_Block):
    """A history, which may have any further key that the settings allow."""

    model_config = ConfigDict(extra="allow")

    repo: str
    git: str


class Growing(_Block):
    """The history that gains commits, and then a tag."""

    repo: str
    package: str  # the Python package whose modules the commits edit
    next_tag: str  # one that it lacks, and that would count as a release


class Upgrade(_Block):
    """The repository that the questions are about."""

    repo: str
    git: str
    package: str  # the Python package that griffe checks
    old: str = Field(alias="from")
    new: str = Field(alias="to")


class Clones(_Block):
    """What the file for `--clones` says."""

    history: list[Source]
    growing: Growing
    upgrade: Upgrade

    @classmethod
    def listed(cls, file):
        """Read a list of clones, whose paths are relative to it."""
        try:
            clones = cls.model_validate(yaml.safe_load(file.read_bytes()))
        except (yaml.YAMLError, ValidationError) as error:
            raise RunError(f"{file}: {error}\ndocs/development/performance.md has an example.") from None
        for source in (*clones.history, clones.upgrade):
            source.git = str(file.parent / Path(source.git).expanduser())
            if not Path(source.git).is_dir():
                raise RunError(f"{file}: there is no clone at {source.git}. Correct its `git`.")
        if clones.growing.repo not in (source.repo for source in clones.history):
            raise RunError(f"{file}: {clones.growing.repo} is to grow, but is not under `history`. Add it.")
        return clones

    @classmethod
    def made(cls, size, scratch):
        """Make three histories of `size` commits each, with files."""
        history = [{"repo": f"acme/{name}", "git": str(scratch / f"{name}.git")} for name in _MADE]
        for seed, name in enumerate(_MADE):
            inputs.history(scratch / f"{name}.git", size, package=name, seed=seed)
        growing = {"repo": "acme/engine", "package": "engine", "next_tag": "v99.0.0"}
        upgrade = history[0] | {"package": "engine", "from": "v1.2.0", "to": "v1.3.0"}
        return cls(history=history, growing=growing, upgrade=upgrade)


@contextmanager
def with_new_commits(clone, branch, package):
    """Give a branch 20 more commits, and then take them away."""
    before = git(clone, "rev-parse", branch)
    git(clone, "fast-import", "--quiet", stdin="".join(_new_commits(clone, branch, before, package)).encode())
    try:
        yield
    finally:
        git(clone, "update-ref", branch, before)


@contextmanager
def with_tag(clone, branch, tag):
    """Tag a branch's tip, and then take the tag away."""
    git(clone, "tag", tag, branch)
    try:
        yield
    finally:
        git(clone, "tag", "--delete", tag)


def shared_copy(clone, path, *options):
    """Copy a clone's branches and tags. The copy borrows its objects, and writes none there."""
    path.parent.mkdir(parents=True, exist_ok=True)
    git(path.parent, "clone", "--quiet", "--shared", *options, clone, path)
    return path


def whole_copy(clone, path):
    """Copy a clone with its objects. Fetching it would fail if it lacks a file, as a partial clone may."""
    path.parent.mkdir(parents=True, exist_ok=True)
    git(path.parent, "clone", "--quiet", "--bare", "--no-hardlinks", "--template=", clone, path)
    git(path, "remote", "remove", "origin")
    for mark in path.glob("objects/pack/*.promisor"):  # or `sync` would try to fetch what it lacks
        mark.unlink()


def _new_commits(clone, branch, tip, package):
    """Each adds a function to a module. Those are spread evenly over the package."""
    paths = git(clone, "ls-tree", "-rz", "--name-only", tip).split("\0")
    if not (modules := [path for path in paths if path.endswith(".py") and package in path.split("/")[:2]]):
        raise RunError(f"{clone.stem} has no package {package!r}. Correct `package`.")
    time, texts = int(git(clone, "log", "-1", "--format=%ct", tip)), {}
    for n in range(NEW_COMMITS):
        path = modules[n * len(modules) // NEW_COMMITS]
        text = texts.get(path) or git(clone, "show", f"{tip}:{path}")
        texts[path] = f"{text}\n\n\ndef count_step_{n}(size):\n    return size + {n}\n"
        message = f"Count step {n} (#{900_000 + n})"
        yield commit(branch, message, time + n + 1, {path: texts[path]}, parent=None if n else tip)
