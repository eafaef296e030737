"""The kind that a heading of the maintainers' notes gives to what stands under it."""

import re
from collections.abc import Iterable
from functools import lru_cache

from pullbook.assemble.kinds.names import kind_named, plain
from pullbook.model import Kind
from pullbook.model.release_notes import NotedLine

# Beside what labels call each kind. "Changed" and "Improvements" may hold any kind, and so give none.
_HEADINGS: dict[Kind, str] = {
    "breaking": r"remov(?:ed|als?)|(?:backwards? )?(?:incompatib\w+|breaking)|expired deprecations",
    "security": r"security (?:\w+ )?(?:fixes|issues|advisor\w+)",
    "feature": r"added|additions",
    "fix": r"(?:bugs|issues|regressions) fixed|(?:fixed|resolved) (?:bugs|issues|regressions)",
}
_FILLER = re.compile(
    r"\b(?:new(?:ly)?|major|minor|notable|other|important|improved|apis?|changes?|notices?|updates?)\b"
    r"|(?<= )(?:improvements?|enhancements?)\b|(?:(?<=removed )|(?<=deprecated ))features?"
)


@lru_cache(maxsize=1024)
def kind_headed(heading: str) -> Kind | None:
    """The one kind that a heading names. "Deprecations and removals" names two, and so gives none."""
    name = plain(_FILLER.sub("", plain(re.sub(r":[a-z_]+:", "", heading))))
    own = (kind for kind, pattern in _HEADINGS.items() if re.fullmatch(pattern, name))
    return None if name.startswith("improvement") else next(own, None) or kind_named(name)


def noted_kinds(lines: Iterable[NotedLine]) -> dict[Kind, str]:
    """The kinds that some lines' headings give, each with a sentence that says so."""
    return {
        kind: f"The notes of {line.release} list it under “{line.heading}”."
        for line in reversed(list(lines))
        if (kind := kind_headed(line.heading or ""))
    }
