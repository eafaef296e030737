"""The scratch folder that ty sees. It holds source alone, so none of the user's settings count."""

import json
import re
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from pullbook.check.code.files import CodeFile
from pullbook.check.dependency import DependencyNames
from pullbook.check.ty.altered import AlteredFile, without_decorators
from pullbook.check.ty.stand_ins import StandIns

_SETTINGS = """\
[environment]
python = {environment}
python-version = "3.13"
python-platform = "all"
extra-paths = [{dependency}]
root = {roots}

[analysis]
respect-type-ignore-comments = false
return-type-inference = "always"
"""
_PACKAGES = "Lib/site-packages" if sys.platform == "win32" else "lib/python3.13/site-packages"
_ANYTHING = "def __getattr__(name): ...\n"  # stands for a module that was not read


class Stage:
    """Copies of the user's Python files in `code`, and of the dependency's in `old` and `new`."""

    def __init__(self, folder: Path, dependency: DependencyNames, roots: Iterable[Path]) -> None:
        self.folder, self.code, self.packages = folder, folder / "code", folder / "environment" / _PACKAGES
        self.place_of = cache(self._place_of)
        self.altered = lru_cache(1000)(
            lambda file: AlteredFile(file.syntax, partial(self._is_neighbour, file))
        )
        self.files = {self.place_of(file): file for file in dependency.users if file.is_python}
        own = (part for file in dependency.users for part in file.path.with_suffix("").parts)
        self._stand_ins = StandIns({"", *dependency.old.top_names, *own})
        self.fill = cache(partial(self._fill, dependency, roots))  # once, when ty is first needed

    def _fill(self, dependency: DependencyNames, roots: Iterable[Path]) -> None:
        folder = self.folder
        for place in (self.code, self.packages, folder / "old", folder / "new"):
            place.mkdir(parents=True)
        for place, file in self.files.items():
            self._copy(place, file.text)
        self._roots = [place for place in map(self._mirrored, roots) if place.is_dir()]
        for side, revision in (("old", dependency.old), ("new", dependency.new)):
            for path, text in revision.python_files():
                self._copy(folder / side / path, _ANYTHING if text is None else text)
            self._configure(side)
        for path, text in self._stand_ins.files():
            _write(self.packages / path, text)
        _write(folder / "environment/pyvenv.cfg", f"home = {folder}\n")

    def _place_of(self, file: CodeFile) -> Path:
        """Where a file's copy is. That of a notebook or a script cannot be imported."""
        name = file.path.name if file.path.suffix == ".py" else f"{file.path.name}.script.py"
        return self._mirrored(file.path.parent) / name

    def _is_neighbour(self, file: CodeFile, module: str) -> bool:
        """Whether a file gets a module from its own folder where ty would look elsewhere first."""

        def has(folder: Path) -> bool:
            return folder / f"{module}.py" in self.files or folder / module / "__init__.py" in self.files

        folder = self.place_of(file).parent
        if folder in self._roots or not has(folder) or module == file.module_name:
            return False
        is_taken = any(map(has, self._roots)) or module in sys.stdlib_module_names
        is_taken = is_taken or any((self.folder / "old" / name).exists() for name in (module, f"{module}.py"))
        return folder / "__init__.py" not in self.files or not is_taken

    def _copy(self, place: Path, text: str) -> None:
        self._stand_ins.note(text)
        _write(place, without_decorators(text))

    def _configure(self, side: str) -> None:
        values = {"environment": self.folder / "environment", "dependency": self.folder / side}
        quoted = {
            key: json.dumps(value, ensure_ascii=False, default=str)
            for key, value in (values | {"roots": self._roots}).items()
        }
        _write(self.folder / f"{side}.toml", _SETTINGS.format_map(quoted))

    def _mirrored(self, folder: Path) -> Path:
        """ty follows a relative import only below folders that could be imported themselves."""
        names = (re.sub(r"\W|^\d", lambda found: f"_{ord(found[0])}", name) for name in folder.parts[1:])
        return self.code.joinpath(*names)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder. It holds the user's code, so it is removed even if the job is cancelled."""
    with ExitStack() as stack:
        for ending in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
            with suppress(ValueError):  # off the main thread, as under `serve`
                stack.callback(signal.signal, ending, signal.signal(ending, lambda n, _: sys.exit(128 + n)))
        yield Path(stack.enter_context(TemporaryDirectory(prefix="pullbook-"))).resolve()


def _write(place: Path, text: str) -> None:
    if not place.parent.exists():
        place.parent.mkdir(parents=True)
    place.write_bytes(text.encode(errors="replace"))
