from textwrap import dedent

import pytest

from pullbook.cache.store import Cache
from pullbook.history.git.clone import Clone
from pullbook.interface.project import Interface
from pullbook.model.symbols import Symbol
from pullbook.progress import silent
from tests.repositories import git


class Project:
    """A real repository with files, which starts as an empty package named `kiln`."""

    def __init__(self, path):
        self.path = path
        path.mkdir()
        git(path, "init", "--template=", "--initial-branch=main")
        self.commit({"kiln/__init__.py": ""})

    def git(self, *arguments):
        return git(self.path, *arguments)

    def commit(self, files):
        """Write the files, or delete those given as None, and return the commit's id."""
        for name, text in files.items():
            file = self.path / name
            if text is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(dedent(text), "utf-8")
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "Change")
        return self.git("rev-parse", "HEAD")

    def interface(self, source=(), cache=None, progress=silent):
        return Interface(Clone(self.path), source, Cache(cache), progress)

    def compare(self, old, new, **options):
        with self.interface(**options) as interface:
            return interface.compare(old, new)

    def changes(self, before, after, **options):
        """Commit one set of files and then another. Gives each change by its type and qualified name."""
        comparison = self.compare(self.commit(before), self.commit(after), **options)
        return {f"{change.type} {change.qualified}": change for change in comparison.changes}

    def edit(self, before, after):
        """The changes made by editing the module `kiln.oven`."""
        return self.changes({"kiln/oven.py": before}, {"kiln/oven.py": after})


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "kiln")


@pytest.fixture
def state(project):
    """Commit some source as `kiln.oven`, and give the state of a name in it."""

    def state_of(source, name, file="kiln/oven.py"):
        commit = project.commit({file: source})
        with project.interface() as interface:
            return interface.at(commit).state(Symbol("python", "kiln.oven", tuple(name.split("."))))

    return state_of
