"""A submodule is still there, but importing its package no longer imports it.

It is found from the user's code, by `check/submodules.py`.
"""

from pullbook.rules.rule import Rule

RULE = Rule(
    "submodule_unloaded",
    lambda _: (),
    lambda *_: None,
    lambda _: "{qualified} is no longer imported for you",
    "stops importing",
    remedy=lambda _: "Import {qualified} yourself",
)
