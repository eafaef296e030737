"""A tuple that comes from a name has another length.

It is found from the user's code, by `check/values/results.py`.
"""

from pullbook.rules.rule import Rule

RULE = Rule(
    "length_changed",
    lambda _: (),
    lambda *_: None,
    lambda _: "{qualified} now gives {new} values, not {old}",
    "changes the result of",
)
