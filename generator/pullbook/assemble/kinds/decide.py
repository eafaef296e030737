"""The order in which evidence is weighed."""

import re
from collections.abc import Sequence

from pullbook.model import Record, Verdict
from pullbook.settings import KindRule


def classify(facts: Record, rules: Sequence[KindRule]) -> Verdict:
    title = facts.title or ""
    labels = {label.casefold() for label in facts.labels or ()}
    for rule in rules:
        if any(label.casefold() in labels for label in rule.labels) or any(
            re.search(pattern, title, re.IGNORECASE) for pattern in rule.titles
        ):
            return Verdict(rule.kind, "It matches one of this site's rules.")
    if re.search(r"\bfix", title, re.IGNORECASE):
        return Verdict("fix", "Its title says “fix”.")
    return Verdict("feature", "Nothing marks it as another kind.")
