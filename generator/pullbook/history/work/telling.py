"""Which of a change's files tell whether a release has its work."""

import re
from collections.abc import Iterable
from functools import lru_cache

from pullbook.support.paths import Role, role_of

# What tools write, and write again on every branch: uv.lock, go.sum, golden_values.json, __snapshots__/
_GENERATED = re.compile(
    r"(?:[.-]lock(?:\.(?:json|toml|ya?ml))?|(?:^|/)go\.sum|\.snap)$"
    r"|(?:^|[/._-])(?:goldens?|snapshots?__)[/._-]"
)
_TIERS: dict[Role, int] = {
    "source": 0, "build": 1, "examples": 1, "docs": 2, "tests": 2, "ci": 3, "tooling": 3,
}  # fmt: skip
_GENERATED_TIER = 4


def telling(paths: Iterable[str]) -> list[str]:
    """The source files. A change that has none is judged by the next best, and by generated files last."""
    tiers = {path: _tier(path) for path in paths}
    best = min(tiers.values(), default=0)
    return [path for path, tier in tiers.items() if tier == best]


def is_generated(path: str) -> bool:
    """Whether a file is a lock or a test's recorded result."""
    return _tier(path) == _GENERATED_TIER


@lru_cache(maxsize=16384)
def _tier(path: str) -> int:
    return _GENERATED_TIER if _GENERATED.search(path) else _TIERS[role_of(path)]
