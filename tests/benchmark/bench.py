"""What the parts of one run share: the options, the two programs and the clones."""

import shutil
import sys
import sysconfig
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from pullbook.publish.starter import wheel_path, write_wheel
from tests import growing
from tests.benchmark.clones import Clones
from tests.benchmark.measure import BIN, measure
from tests.sites import PROJECT, starter_look
from tests.support import Site

RELEASED = "98ee723"
# A PYTHONPATH that leads to this tree would stand in for another copy of Pullbook.
_APART = ("env", "-u", "PYTHONPATH")


@dataclass(frozen=True)
class Program:
    """A `pullbook`, of this tree or of the released commit."""

    command: tuple

    def run(self, root, *arguments, exits=(0,)):
        """Measure one command in a site."""
        return measure(*self.command, *arguments, cwd=root, exits=exits)

    def cold(self, root, *arguments):
        """Measure a command, by default a build, with nothing left of any earlier one."""
        for folder in ("site", "docs/changelog", ".cache"):
            shutil.rmtree(root / folder, ignore_errors=True)
        return self.run(root, *arguments or ["build"])

    def served_by(self, github):
        """The same program, with a server on this machine for GitHub, and with no token."""
        servers = f"GITHUB_SERVER_URL={github.url}", f"GITHUB_API_URL={github.api}"
        return replace(self, command=("env", "-u", "GH_TOKEN", "-u", "GITHUB_TOKEN", *servers, *self.command))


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
        return self._warmed(*_APART, self.program or self._install_released())

    @cached_property
    def input(self):
        if self.clones:
            return Clones.listed(self.clones)
        return Clones.made(self.scaled(1200, least=30), self.scratch)

    def reinstalled(self):
        """Install the wheel that `init` gives a site in a new environment, which borrows our libraries."""
        venv, wheel = self.scratch / "reinstalled", self.scratch / Path(wheel_path()).name
        write_wheel(wheel)
        measure(sys.executable, "-m", "venv", "--clear", "--without-pip", venv, cwd=self.scratch)
        pip = (*_APART, sys.executable, "-m", "pip", "--python", venv / "bin/python")
        measure(*pip, "install", "--quiet", "--no-index", "--no-deps", wheel, cwd=self.scratch)
        [packages] = venv.glob("lib/*/site-packages")
        (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
        return Program((*_APART, venv / "bin/pullbook"))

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
        program, root = Program(command), self.scratch / "warm-up"
        shutil.rmtree(root, ignore_errors=True)
        program.cold(growing.many_tags(root, 2).root)
        return program

    def _install_released(self):
        tree = self.scratch / RELEASED
        tree.mkdir()
        pip = (*_APART, tree / ".venv/bin/pip", "install", "--quiet")
        for command in (
            ("git", "-C", PROJECT, "archive", "--output", tree / "tree.tar", RELEASED),
            ("tar", "-xf", "tree.tar"),
            (sys.executable, "-m", "venv", ".venv"),
            (*pip, "--requirement", "requirements.txt"),
            (*pip, "--no-deps", "--no-build-isolation", "."),
        ):
            measure(*command, cwd=tree)
        return tree / ".venv/bin/pullbook"
