"""Which of a project's packages provide what its code imports."""

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from pullbook.checkup.run import Run
from pullbook.checkup.usage import Usage, tops_of
from pullbook.remote import RemoteError
from pullbook.stack.dependency import Dependency
from pullbook.stack.known import REPOSITORIES, words_of

_AT_ONCE = 4


class Providers:
    """A package's modules are known from its installed copy or its wheel. Until then its name is a guess."""

    def __init__(self, run: Run, usage: Usage) -> None:
        self._run, self._project, self._usage = run, run.project, usage
        copies = self._project.installed.items()
        self._modules = {name: c.import_names for name, c in copies if not c.source and c.import_names}
        self.failures: dict[str, RemoteError] = {}  # of looking a package up

    def imports_of(self, package: str) -> set[str]:
        """The imports that a package provides, or seems to."""
        if package in self._modules:
            return self._usage.imports_within(self._modules[package])
        return self._usage.imports_within(self._words_of(package), ignoring_case=True)

    def is_run(self, package: str) -> bool:
        """Whether the code seems to set a package's variables, to launch it or to include its headers."""
        return self._usage.is_run(self._words_of(package))

    def is_required(self, package: str) -> bool:
        """Whether it has Python of its own, and an installed package that the code imports requires it."""
        copy, environments = self._project.installed.get(package), self._project.code.environments
        has_python = copy is not None and any(file.text.strip() for file in copy.modules.values())
        return has_python and any(map(self.imports_of, environments[0].requiring([package])))

    def unexplained(self) -> set[str]:
        """The first words of the imports that no listed or ignored package is known to provide."""
        names = (*self._project.packages, *self._project.settings.ignore)
        return tops_of(self._usage.others(set().union(*map(self.imports_of, names))))

    def sharing_a_name(self, packages: Iterable[str]) -> set[str]:
        """Those that may hold a part of an imported package, as kiln-base may of kiln, with that package."""
        imported = [name for name in self._project.packages if self.imports_of(name)]
        pairs = ((name, other) for name in packages for other in imported if name.startswith(f"{other}-"))
        return {name for pair in pairs for name in pair}

    def look_up(self, pins: Mapping[str, Dependency]) -> None:
        """Learn some packages' modules from their wheels. Those of a large one stay unknown."""

        def look_up(name: str) -> None:
            try:
                with closing(self._run.published(pin := pins[name])) as published:
                    modules = published.import_names(pin.version or published.latest())
            except RemoteError as error:
                self.failures[name] = error
            else:
                self._modules |= {} if modules is None else {name: set(modules)}

        unknown = pins.keys() - self._modules.keys() - REPOSITORIES.keys()
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            list(pool.map(look_up, [name for name in unknown if pins[name].indexes]))

    def _words_of(self, package: str) -> set[str]:
        """Another package that has one of them as its very name has the better claim."""
        words = {word: word.replace("_", "-") for word in words_of(package)}
        return {word for word, name in words.items() if name == package or name not in self._project.packages}
