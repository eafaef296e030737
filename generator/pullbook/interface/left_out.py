"""The files that are no part of an interface: tests, examples and vendored code."""

import re
from functools import cache

from pullbook.support.paths import role_of

# What `role_of` does not mark: vendored code, and examples and the like at any depth.
_BESIDE = re.compile(
    r"(?:^|/)(?:testing|examples?|samples?|demos?|docs?|benchmarks?|_?vendor(?:ed)?"
    r"|(?:third|3rd)[-_]?party|extern(?:al)?s?|deps|subprojects|node_modules|\.\w+)/",
    re.IGNORECASE,
)
# Narrower than `role_of`, since `pkg/test/` and `pkg/docs/` can be what a package offers.
_NOT_SHIPPED = re.compile(
    r"(?:^|/)(?:tests|unit_?tests|examples?|_?vendor(?:ed)?|third_?party|3rd_?party|node_modules|\.[^/]*)/"
    r"|^(?:test|testing|docs?|benchmarks?|qa|external)/|(?:^|/)(?:test_[^/]*|[^/]*_test|conftest)\.py$",
    re.IGNORECASE,
)


@cache
def is_beside_the_project(path: str) -> bool:
    """Whether a packaging file, a build file or a header belongs to tests, docs, examples or others' code."""
    folder = path[: path.rfind("/") + 1]
    return role_of(folder) not in ("source", "build") or _BESIDE.search(folder) is not None


@cache
def is_left_out(path: str) -> bool:
    """Whether a source file is a test, an example or vendored."""
    return _NOT_SHIPPED.search(path) is not None
