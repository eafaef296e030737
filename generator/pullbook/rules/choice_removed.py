"""A parameter, a field, an enum or a flag no longer knows a string.

It is found from the user's code, by `check/values/choices.py`.
"""

from pullbook.rules.rule import Rule

DOUBT = "it may still be accepted in a way that cannot be seen"

RULE = Rule(
    "choice_removed",
    lambda _: (),
    lambda *_: None,
    lambda _: "{qualified} no longer has the choice {old}",
    "removes a choice from",
)
