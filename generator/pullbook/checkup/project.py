"""The user's project: its code, its settings, and the version of each package that it runs."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from pullbook.check.code.environments import Distribution
from pullbook.check.code.folders import UserCode
from pullbook.model.unchecked import Unchecked
from pullbook.problems import UsageError
from pullbook.settings.project import project_settings
from pullbook.stack.choice import HOW_TO_CHOOSE, PackagePins, choose_pins
from pullbook.stack.dependency import Dependency
from pullbook.stack.formats import Dependencies
from pullbook.stack.found import Trust, files_of_pins, read_pins
from pullbook.stack.steps import settles


class UserProject:
    """A folder that is only ever read. `chosen` names its files of pins, in place of the settings."""

    def __init__(self, folder: Path, chosen: Sequence[Path] = ()) -> None:
        if not folder.is_dir():
            raise UsageError(f"{folder}: no such folder. Name the folder of your project.")
        self.folder = folder.resolve()
        self.settings = project_settings(folder)
        self.code = UserCode([self.folder])
        # A file is named from the current folder, or else from the project's.
        places = (path.absolute() if path.exists() else self.folder / path for path in chosen)
        self.chosen = [Path(os.path.relpath(path, self.folder)).as_posix() for path in places]
        self.chosen = self.chosen or list(self.settings.pins)
        own = (path for path in self.code.paths if not self.code.is_checkout(path))
        self._inside = {path.relative_to(self.folder).as_posix() for path in own}
        self.files = files_of_pins(self.folder, self._inside, self.chosen)
        self.read = read_pins(self.folder, self.files)

    @cached_property
    def installed(self) -> dict[str, Distribution]:
        """The packages in its environment. Of several environments, the first counts."""
        return {each.name: each for found in self.code.environments[:1] for each in found.distributions}

    @cached_property
    def packages(self) -> dict[str, PackagePins]:
        """Every package that its files or its environment have."""
        return choose_pins(self.files, self.read, [each.pin for each in self.installed.values()])

    @cached_property
    def versions(self) -> list[Dependency]:
        """What an upgrade has to fit: its Python, and the lines that were taken."""
        taken = [package.taken for package in self.packages.values()]
        files = {each.file for each in taken if each.pins} | {"pyproject.toml"}
        pythons = [line for file, said in self.read.items() if file in files for line in said.pythons]
        pythons += (line for found in self.code.environments[:1] for line in found.python())
        agreed = (
            package.taken for package in self.packages.values() if package.pins or not package.taken.pins
        )
        return [*dict.fromkeys(pythons), *(line for listing in agreed for line in listing.lines)]

    def is_ignored(self, file: str) -> bool:
        """Whether git leaves out a file of pins that lies in the folder."""
        return file not in self._inside and self.files[file] is Trust.LOCK

    def gaps_after(self, pin: Dependency) -> Iterator[Unchecked]:
        """The lines of a pin's script that may install another version in its place."""
        said = self.read.get(pin.step.script) if pin.step else None
        for gap in said.gaps if said else ():
            if not settles(pin, gap):
                advice = f"Choose the output of `pip freeze` {HOW_TO_CHOOSE}."
                yield Unchecked("pins", gap.place, f"{gap.value}, so it may change a pin. {advice}")


def unread_files(
    read: Mapping[str, Dependencies], files: Mapping[str, Trust], taken: Collection[Trust]
) -> Iterator[Unchecked]:
    """The faults in files of pins. A deeper file's count unless better files gave all that is needed."""
    for file, said in read.items():
        if files[file] is not Trust.DEEPER or Trust.DEEPER in taken:
            yield from (Unchecked("pins", p.place, p.message) for p in said.problems if p.severity == "error")
