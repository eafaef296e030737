"""The string literals of a Python or C file. They are scanned for, as parsing every release takes minutes."""

import re
from collections.abc import Iterator

from pullbook.interface.layout import PYTHON

HOLE = "…"  # stands for what formatting fills in

_DOUBLE, _SINGLE = r'"(?:[^"\\\n]|\\.)*+"', r"'(?:[^'\\\n]|\\.)*+'"
_TRIPLE = r'""".*?"""|' + r"\'\'\'.*?\'\'\'"
_ONE = re.compile(rf"{_TRIPLE}|{_DOUBLE}|{_SINGLE}", re.DOTALL)
_DOCSTRING = rf"(?:\A|(?<![(,])\n)[ \t]*r?(?:{_TRIPLE})"
_JOINT = r"""(?:[\s\\+]*+[fr]?(?=['"]))"""
# Group 1 is a run of literals that make one string. Comments and docstrings are stepped over.
_IN_PYTHON = re.compile(rf"#[^\n]*|{_DOCSTRING}|((?:(?:{_ONE.pattern}){_JOINT}?)++)", re.DOTALL)
_IN_C = re.compile(rf"//[^\n]*|/\*.*?\*/|'\\?.'|((?:{_DOUBLE}(?:[\s\\]|PRI\w+)*+)++)", re.DOTALL)
# `{size}`, `%(size)s` or `%-4zu`, and the `%` of `"%" PRIu64`
_FORMAT = re.compile(r"(?:\{[^{}]*\}|%(?:\(\w+\))?[-+#\d.*]*[hlzjt]*[a-zA-Z]?)+")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": " ", "\n": ""}


def literals_in(path: str, text: str) -> Iterator[str]:
    """Yield each string, with adjacent literals joined and with `HOLE` for each field of a format."""
    for run in filter(None, (_IN_PYTHON if path.endswith(PYTHON) else _IN_C).findall(text)):
        joined = "".join(part[3:-3] if part[:3] == part[0] * 3 else part[1:-1] for part in _ONE.findall(run))
        yield _FORMAT.sub(HOLE, _ESCAPE.sub(lambda match: _ESCAPED.get(match[1], match[1]), joined))
