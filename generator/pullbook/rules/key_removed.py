"""A dictionary that comes from a name has lost a key.

It is found from the user's code, by `check/values/results.py`.
"""

from pullbook.rules.rule import Rule

RULE = Rule(
    "key_removed",
    lambda _: (),
    lambda *_: None,
    lambda _: "What {qualified} gives no longer has the key {old}",
    "removes a key from",
)
