"""A hunk of the user's patch applies to the old version, and not to the new one.

It is found from the user's code, by `check/patches/`, so it is never among a release's own changes.
"""

from pullbook.rules.rule import Rule

RULE = Rule(
    "patch_conflicts",
    lambda _: (),
    lambda *_: None,
    lambda _: "Your patch conflicts with {qualified}",
    "changes",
    remedy=lambda _: "Make that part of the patch again, on the new version",
)
