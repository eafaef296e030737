"""What the parts of one run share: the options, the two programs, the clones and their sites."""

import shutil
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tests import growing
from tests.benchmark.clones import Clones
from tests.benchmark.measure import BIN, measure
from tests.sites import PROJECT, starter_look
from tests.support import Site

RELEASED = "df0ba50"


@dataclass(frozen=True)
class Program:
    """A `pullbook`, of this tree or of the released commit."""

    command: tuple

    def run(self, root, *arguments):
        """Measure one command in a site."""
        return measure(*self.command, *arguments, cwd=root)

    def cold(self, root, *arguments):
        """Measure a command, by default a build, with nothing left of any earlier one."""
        for folder in ("site", "docs/changelog", ".cache"):
            shutil.rmtree(root / folder, ignore_errors=True)
        return self.run(root, *arguments or ["build"])


@dataclass
class Bench:
    """Each thing is made when a part first asks for it."""

    scratch: Path
    clones: Path | None
    large_clone: Path | None
    large_package: str
    page: Path | None
    code: Path | None
    program: Path | None
    pairs: int
    scale: float

    @cached_property
    def ours(self):
        return self._warmed(BIN / "pullbook")

    @cached_property
    def released(self):
        # A PYTHONPATH that leads to this tree would have it compared with itself.
        return self._warmed("env", "-u", "PYTHONPATH", self.program or self._install_released())

    @cached_property
    def input(self):
        if self.clones:
            return Clones.listed(self.clones, self.scratch)
        return Clones.made(self.scaled(1200, least=30), self.scratch)

    @cached_property
    def with_contents(self):
        return self.site("contents", self.input.history)

    @cached_property
    def without_contents(self):
        return self.site("messages", [source | {"contents": False} for source in self.input.history])

    @cached_property
    def of_released(self):
        return self.site("released", self.input.history)

    def site(self, name, history):
        """Make a site with the look that `pullbook init` gives, and return its folder."""
        site = Site(self.scratch / "sites" / name)
        site.configure({"history": history}, site_name="Upstream changes", **starter_look())
        return site.root

    def scaled(self, size, least):
        """Apply `--scale` to the size of some made input."""
        return max(round(size * self.scale), least)

    def in_turn(self, *runs):
        """Call each of `runs` in turn, once for each pair. Return the costs, round by round."""
        return [[run() for run in runs] for _ in range(self.pairs)]

    def _warmed(self, *command):
        """A small build first compiles the program's bytecode, which no measured run should pay for."""
        program = Program(command)
        program.cold(growing.many_repositories(self.scratch / "warm-up", 1).root)
        return program

    def _install_released(self):
        tree = self.scratch / RELEASED
        tree.mkdir()
        pip = ("env", "-u", "PYTHONPATH", tree / ".venv/bin/pip", "install", "--quiet")
        for command in (
            ("git", "-C", PROJECT, "archive", "--output", tree / "tree.tar", RELEASED),
            ("tar", "-xf", "tree.tar"),
            (sys.executable, "-m", "venv", ".venv"),
            (*pip, "--requirement", "requirements.txt"),
            (*pip, "--no-deps", "--no-build-isolation", "."),
        ):
            measure(*command, cwd=tree)
        return tree / ".venv/bin/pullbook"
