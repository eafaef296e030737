"""The scratch folder that ty sees. It holds source alone, so none of the user's settings count."""

import json
from collections.abc import Iterable
from pathlib import Path

from pullbook.check.code.files import CodeFile
from pullbook.interface.revision import Revision

_SETTINGS = """\
[environment]
python = {empty}
python-version = "3.13"
python-platform = "all"
extra-paths = [{dependency}]
root = {roots}

[analysis]
respect-type-ignore-comments = false
return-type-inference = "always"
"""
_ANYTHING = "def __getattr__(name): ...\n"  # stands for a module that was not read


class Stage:
    """Copies of the user's Python files, and of the dependency's at each version."""

    def __init__(self, folder: Path, files: Iterable[CodeFile], roots: Iterable[Path]) -> None:
        self._folder = folder.resolve()
        self.code = self._folder / "code"
        self.code.mkdir()
        self.files = {self.place_of(file): file for file in files}
        for place, file in self.files.items():
            _write(place, file.text)
        self._roots = [str(place) for place in map(self._copy_of, roots) if place.is_dir()]
        _write(self._folder / "empty/pyvenv.cfg", f"home = {self._folder}\n")
        for packages in ("lib/python3.13/site-packages", "Lib/site-packages"):
            (self._folder / "empty" / packages).mkdir(parents=True, exist_ok=True)

    def place_of(self, file: CodeFile) -> Path:
        """Where a file's copy is. That of a notebook or a script cannot be imported."""
        place = self._copy_of(file.path)
        return place if place.suffix == ".py" else place.with_name(f"{place.name}.script.py")

    def add(self, name: str, revision: Revision) -> tuple[Path, Path]:
        """Copy one version of the dependency, and give its folder and the settings that lead there."""
        folder, settings = self._folder / name, self._folder / f"{name}.toml"
        folder.mkdir()
        for path, text in revision.python_files():
            _write(folder / path, _ANYTHING if text is None else text)
        values = {"empty": str(self._folder / "empty"), "dependency": str(folder), "roots": self._roots}
        quoted = {key: json.dumps(value, ensure_ascii=False) for key, value in values.items()}
        _write(settings, _SETTINGS.format_map(quoted))
        return folder, settings

    def _copy_of(self, path: Path) -> Path:
        return self.code / path.relative_to(path.anchor)


def _write(place: Path, text: str) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    place.write_bytes(text.encode(errors="replace"))
