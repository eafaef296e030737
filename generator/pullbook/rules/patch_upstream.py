"""A hunk of the user's patch no longer applies, because the new version has its change.

It is found from the user's code, by `check/patches/`, so it is never among a release's own changes.
"""

from pullbook.rules.rule import Rule

RULE = Rule(
    "patch_upstream",
    lambda _: (),
    lambda *_: None,
    lambda _: "This part of your patch of {qualified} is upstream now",
    "changes",
    remedy=lambda _: "Drop that part",
)
