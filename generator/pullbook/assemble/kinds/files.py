"""What the files that a change touched say of its kind."""

from collections import Counter
from collections.abc import Iterable, Mapping

from pullbook.assemble.kinds.word_rules import TESTS_RULE, VAGUE_RULE
from pullbook.assemble.kinds.words import WordRule
from pullbook.model import Kind, Verdict
from pullbook.support.paths import Role, role_of
from pullbook.text.english import series

Roles = Mapping[Role, int]  # how many files of each; empty when the files are unknown

_BESIDE_THE_PRODUCT: Mapping[Role, str] = {"tests": "tests", "ci": "CI", "tooling": "tooling", "docs": "docs"}
_MOST_IN_A_FIX = 4  # source files


def count_roles(files: Iterable[str]) -> Roles:
    """Count the files that have each role."""
    return Counter(map(role_of, files))


def kind_shown(roles: Roles) -> Verdict | None:
    """Give the kind of a change that touches nothing that users run or install."""
    if not roles or not roles.keys() <= _BESIDE_THE_PRODUCT.keys():
        return None
    listed = series([name for role, name in _BESIDE_THE_PRODUCT.items() if role in roles])
    is_mostly_docs = 2 * roles.get("docs", 0) > sum(roles.values())
    return Verdict("docs" if is_mostly_docs else "maintenance", f"It changes only {listed}.")


def rules_out(roles: Roles, rule: WordRule) -> bool:
    """Whether the files contradict a rule on the title's words, or are a better guide than it."""
    if not roles:
        return False
    if rule is TESTS_RULE:
        return roles.get("source", 0) + roles.get("examples", 0) >= roles.get("tests", 1)
    if rule.kind == "docs" and "source" in roles:  # a docstring brings no tests or examples along
        return "tests" in roles or "examples" in roles
    if rule.kind == "docs":  # with no page changed, it is an example's code
        return "examples" in roles and "docs" not in roles
    return rule is VAGUE_RULE or (rule.kind == "feature" and _is_build_only(roles))


def kind_by_default(roles: Roles) -> Verdict:
    """Give a kind when neither people nor the title's words name one."""
    if not roles:
        return _guess("feature")
    if _is_build_only(roles):
        return Verdict("maintenance", "It changes build files, and no source.")
    if roles.keys() - {"tests"} in ({"source"}, {"examples"}) and roles.get("source", 0) <= _MOST_IN_A_FIX:
        return _guess("fix", "It changes a little code and no docs, as most fixes do.")
    if "tests" in roles:
        return _guess("feature", "It is wider than most fixes, and has tests.")
    return _guess("maintenance", "It is wider than most fixes, and has no tests.")


def _is_build_only(roles: Roles) -> bool:
    return "build" in roles and "source" not in roles and "examples" not in roles


def _guess(kind: Kind, why: str = "") -> Verdict:
    return Verdict(kind, f"Nothing marks it as another kind. {why}".rstrip(), is_guess=True)
