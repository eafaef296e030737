"""MkDocs walks and filters all 14,000 of Material's icons on each build, only to copy none of them."""

import os
from collections.abc import Iterator

import jinja2
from mkdocs.theme import Theme


class _Loader(jinja2.FileSystemLoader):
    """Loads anything, but does not list dot-folders, which MkDocs never copies."""

    def list_templates(self) -> list[str]:
        return sorted({name for folder in self.searchpath for name in _visible_files(folder)})


def skip_hidden_folders(theme: Theme) -> None:
    make_environment = theme.get_env

    def get_env() -> jinja2.Environment:
        environment = make_environment()
        environment.loader = _Loader(theme.dirs)
        return environment

    theme.get_env = get_env  # type: ignore[method-assign]


def _visible_files(root: str) -> Iterator[str]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        prefix = folder[len(root) :].replace(os.sep, "/")
        yield from (f"{prefix}/{name}".lstrip("/") for name in names)
