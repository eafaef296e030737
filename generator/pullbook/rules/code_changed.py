"""A definition changed in a way that no other rule explains, and the type checker finds a new error.

It is found from the user's code, by `check/errors.py`, so it is never among a release's own changes.
"""

from pullbook.rules.rule import Rule

RULE = Rule(
    "code_changed",
    lambda _: (),
    lambda *_: None,
    lambda _: "The type checker now reports {new} for what comes from {qualified}",
    "changes",
)
