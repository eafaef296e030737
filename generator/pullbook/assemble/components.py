"""The parts of a project that titles name in tags, such as `[PyTorch]` or `fix(nn):`."""

import re
from collections.abc import Sequence

# [PyTorch] Add a cache
_TAG = re.compile(r"\[([^\[\]]{1,60})\]")


def components_of(titles: Sequence[str | None]) -> list[tuple[str, ...]]:
    return [(found[1],) if (found := _TAG.match(title or "")) else () for title in titles]
