"""Stand-ins for the base classes of other projects, such as `torch.nn.Module`, which ty is not given.

ty knows the type of no attribute of a class that has an unknown base. With a stand-in it knows them all.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from sys import stdlib_module_names

from pullbook.check.code.imports import imports_in
from pullbook.interface.layout import parents

_CLASS = re.compile(r"^[ \t]*class +\w+(?:\[.*?\])?\(([^)]*)", re.MULTILINE)
_BASE = re.compile(r"(?:^|,)\s*([\w.]+)\s*(?=[,\[]|$)")
_MODULE = "from typing import Any\ndef __getattr__(name: str) -> Any: ...\n"
_METHODS = "init getattr call iter getitem enter exit aenter aexit await class_getitem".split()  # noqa: SIM905
_BODY = "".join(f"    def __{name}__(self, *args, **kwargs) -> Any: ...\n" for name in _METHODS)


class StandIns:
    """Gathers the bases, and the modules that are imported beside them, from some files' words."""

    def __init__(self, own_names: Collection[str]) -> None:
        self._left_alone = {*own_names, *stdlib_module_names, "typing_extensions"}
        self._modules: set[str] = set()
        self._classes: defaultdict[str, set[str]] = defaultdict(set)

    def note(self, text: str) -> None:
        """Read one Python file."""
        targets = {}
        for module, name, alias in imports_in(text):
            self._modules.add(module or name)
            first = name.partition(".")[0]
            targets[alias or first] = f"{module}.{name}" if module else name if alias else first
        for base in (base for bases in _CLASS.findall(text) for base in _BASE.findall(bases)):
            first, dot, rest = base.partition(".")
            module, _, name = (targets.get(first, "") + dot + rest).rpartition(".")
            if module.partition(".")[0] not in self._left_alone:
                self._classes[module].add(name)

    def files(self) -> Iterator[tuple[str, str]]:
        """Each stub's path and text."""
        tops = {module.partition(".")[0] for module in self._classes}
        named = (module for module in (*self._modules, *self._classes) if module.partition(".")[0] in tops)
        modules = {
            each
            for module in named
            if re.fullmatch(r"\w+(\.\w+)*", module)
            for each in (module, *parents(module))
        }
        for module in sorted(modules):
            inner = sorted(
                other.rpartition(".")[2] for other in modules if other.rpartition(".")[0] == module
            )
            imports = "".join(f"from . import {name} as {name}\n" for name in inner)
            classes = "".join(f"class {name}:\n{_BODY}" for name in sorted(self._classes[module]))
            yield f"{module.replace('.', '/')}/__init__.pyi", _MODULE + imports + classes
