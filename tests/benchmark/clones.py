"""The histories that are measured: real clones, which are never changed, or made ones."""

from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tests.benchmark import inputs
from tests.benchmark.measure import RunError
from tests.growing import commit
from tests.repositories import git

NEW_COMMITS = 20
_MADE = ("engine", "trainer", "fabric", "probe", "recipes")


class Subject(BaseModel):
    """The one repository that the questions are about, and that gains a release."""

    model_config = ConfigDict(extra="forbid")

    repo: str
    number: int  # a pull request to `show`
    old: str = Field(alias="from")
    new: str = Field(alias="to")
    package: str | None = None  # the Python package that griffe checks
    next_tag: str  # one that it lacks, and that would count as a release


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    history: list[dict]
    subject: Subject


class Clones:
    """`history` is as in a site's settings. There the subject's clone is a copy, which may be changed."""

    def __init__(self, history, subject, scratch):
        self.history, self.subject = history, subject
        self.source = next(source for source in history if source["repo"] == subject.repo)
        self.copy = shared_copy(self.source["git"], scratch / "subject.git", "--bare")
        self.source["git"] = str(self.copy)

    @classmethod
    def listed(cls, file, scratch):
        """Read a list of clones, whose paths are relative to it."""
        advice = "docs/development/performance.md has an example."
        try:
            listed = _File.model_validate(yaml.safe_load(file.read_bytes()))
        except (yaml.YAMLError, ValidationError) as error:
            raise RunError(f"{file}: {error}\n{advice}") from None
        for source in listed.history:
            if not {"repo", "git"} <= source.keys():
                raise RunError(f"{file}: each history needs `repo` and `git`. {advice}")
            source["git"] = str(file.parent / Path(source["git"]).expanduser())
            if not Path(source["git"]).is_dir():
                raise RunError(f"{file}: there is no clone at {source['git']}. Correct its `git`.")
        if listed.subject.repo not in (source["repo"] for source in listed.history):
            raise RunError(f"{file}: the subject, {listed.subject.repo}, is not under `history`. Add it.")
        return cls(listed.history, listed.subject, scratch)

    @classmethod
    def made(cls, size, scratch):
        """Make five histories of `size` commits each, with files."""
        history = [{"repo": f"acme/{name}", "git": str(scratch / f"{name}.git")} for name in _MADE]
        for seed, name in enumerate(_MADE):
            inputs.history(scratch / f"{name}.git", size, package=name, seed=seed)
        subject = {"repo": "acme/engine", "number": 20, "package": "engine", "next_tag": "v99.0.0"}
        return cls(history, Subject(**subject, **{"from": "v1.2.0", "to": "v1.3.0"}), scratch)

    @contextmanager
    def with_new_release(self):
        """Give the subject 20 more commits and a tag, and then take them away."""
        before = git(self.copy, "rev-parse", self._branch)
        git(self.copy, "fast-import", "--quiet", stdin="".join(self._new_commits(before)).encode())
        git(self.copy, "tag", self.subject.next_tag, self._branch)
        try:
            yield
        finally:
            git(self.copy, "tag", "--delete", self.subject.next_tag)
            git(self.copy, "update-ref", self._branch, before)

    @cached_property
    def _branch(self):
        listed = self.source.get("branches")
        return f"refs/heads/{listed[0]}" if listed else git(self.copy, "symbolic-ref", "HEAD")

    def _new_commits(self, tip):
        """Each adds a function to a module. Those are spread evenly over the package, if there is one."""
        package, paths = (
            self.subject.package,
            git(self.copy, "ls-tree", "-rz", "--name-only", tip).split("\0"),
        )
        modules = [path for path in paths if path.endswith(".py") and package in path.split("/")[:2]]
        if package and not modules:
            raise RunError(f"{self.subject.repo} has no package {package!r}. Correct `package`.")
        time, texts = int(git(self.copy, "log", "-1", "--format=%ct", tip)), {}
        if not package:
            modules, texts = ["steps.py"], {"steps.py": '"""Steps."""'}
        for n in range(NEW_COMMITS):
            path = modules[n * len(modules) // NEW_COMMITS]
            text = texts.get(path) or git(self.copy, "show", f"{tip}:{path}")
            texts[path] = f"{text}\n\n\ndef count_step_{n}(size):\n    return size + {n}\n"
            message = f"Count step {n} (#{900_000 + n})"
            yield commit(self._branch, message, time + n + 1, {path: texts[path]}, parent=None if n else tip)


def shared_copy(clone, path, *options):
    """Copy a clone's branches and tags. The copy borrows its objects, and writes none there."""
    git(path.parent, "clone", "--quiet", "--shared", *options, clone, path)
    return path
