"""How people and bots word reverts, re-lands and backports."""

import re

from pullbook.github.references import NUMBER, PULL

_COMMIT = r"(?=[0-9]{0,39}[a-f])[0-9a-f]{7,64}\b"
# #7, GH-7, PR 7, octo/app#7, or its URL
_PULL = (
    r"(?:(?:(?:PR|pull request)s?:? ?)?(?:https?://[^/\s]{1,99}/[\w.-]{1,99}/[\w.-]{1,99}"
    rf"{PULL}|(?:[\w.-]{{1,99}}/[\w.-]{{1,99}})?#|GH-)|PR[ -]?){NUMBER}\b"
)
# #7, #8 and 129396
_PULLS = (
    rf"(?P<references>{_PULL}(?:(?:,? and |[,&+] ?| [&+] | (?=#))(?:{_PULL}|\d{{3,9}}\b(?!\.\d))){{0,50}})"
)
# [Dev], (jax), "ci(fix): ", or GitLab's "group/app!7 - "
_PREFIX = (
    r"(?:(?:\[[^\]]{0,40}\]|\([^)]{0,40}\)|[\w./-]{1,30}(?:\([^)]{0,40}\))?!?:|[\w/-]{0,60}!\d+ -) {0,3}`?)"
)
_PICK = r"(?:cherry[ -]?pick(?:s|ed|ing)?|back-?port(?:s|ed|ing)?)"
_REVERT = r"(?:revert(?:s|ing|ed(?!\)))?|back(?:ed)? ?out|roll ?back|undo)"
_RELAND = r"(?:re-?(?:appl(?:y|ies|ied)|land(?:s|ed|ing)?))"
# The start of a sentence: "This PR is a", "Summary:", or a bullet.
_OPENING = (
    r"(?:^|(?<=[.!] ))[ *-]{0,4}(?:Summary: )?"
    r"(?:This (?:PR |pull request |change |commit |diff )?(?:is )?|we've )?"
    r"(?:an? )?(?:manual |automatic |automated )?"
)


def pattern(source: str) -> re.Pattern[str]:
    """Compile a phrase, which may be in any case and on any line."""
    return re.compile(source, re.IGNORECASE | re.MULTILINE)


# [Dev] Revert "…", revert(ci): …, [Reland] …, Replay of …
ANNOUNCEMENT = pattern(
    rf"{_PREFIX}{{0,4}}?(?:{_PICK} (?:of )?)?(?:partial(?:ly)? |temporarily )?[\[(]?"
    rf"(?:(?P<revert>{_REVERT})|{_RELAND}|replay(?! (?-i:(?!of )[a-z]+ )))\b(?!-\w)"
    r"(?: ?v?\d\b(?=[\]):]))?(?:\([^)#]{0,40}\))?[\])]?!?:? {0,3}(?:- )?(?:of:? )?"
)
# Add a cache (reland), Add a cache (reland of #7)
RELAND_ASIDE = pattern(rf"[\[(]{_RELAND}(?:[\])]|(?P<of> (?:of )?)(?={_PULL}))")
# cp: `…`, [Cherry-pick] …, Backport …
BACKPORT_TITLE = pattern(rf"{_PREFIX}{{0,3}}?\[?(?:{_PICK}\b\]?:?|cp:) {{0,3}}")
# Partially revert …, Reland part of …
PARTIAL = pattern(rf"\bpartial(?:ly)? (?:{_REVERT}|{_RELAND})|\b(?:parts?|some|most) of\b|partial(?:ly)?\)?$")
# After what is reverted: "… for ROCm only", "… changes to the docs", "… on XPU", but not "… on main"
NARROWING = pattern(
    r"\bonly\b|^(?:'s)? (?:changes? (?:to|in|for)|workaround|hack|logic)\b"
    r"|^ (?:on|in) (?!.{0,40}(?:\b(?:main|master|dev|trunk|stable|release|branch|favou?r|order)|\d\.\d))"
)
# This partially reverts commit …
PARTLY_REVERTS = pattern(r"\b(?:partial(?:ly)?|partly) revert|\breverts? (?:only )?(?:a )?parts? of\b")
# This reverts commit 1a2b3c4.
REVERTS_COMMIT = pattern(rf"^(?:Summary:\s)?This (?:reverts|reapplies|relands) commit\s(?P<commit>{_COMMIT})")
# Reverts octo/app#7; Reverted https://github.com/octo/app/pull/7 on behalf of …
REVERTS_PULLS = pattern(rf"{_OPENING}revert(?:s|ed|ing)?:? (?:of )?{_PULLS}(?!'s)")
# Reland of #7; Original PR: #7
RELANDS_PULLS = pattern(
    rf"(?:\b{_RELAND}:? (?:of )?"
    rf"|\boriginal (?:PR|pull request)(?: is| was)?(?: over)?(?: at| here)?:? ){_PULLS}"
)
# Original Phabricator Diff: D1234567
ORIGINAL_DIFF = pattern(r"^Original Phabricator Diff: (D\d+)")
# (cherry picked from commit 1a2b3c4); [ Upstream commit 1a2b3c4 ]; commit 1a2b3c4 upstream.
PICKED_COMMIT = pattern(
    rf"^ {{0,8}}(?:(?:\(?(?:cherry[ -]picked|backported) from(?: commit)?|\[ ?Upstream commit) "
    rf"(?P<commit>{_COMMIT})|commit (?P<upstream>{_COMMIT}) upstream)"
)
# In a title: Cherry-pick #7 into release, … (backport #7)
PICKED_PULLS = pattern(rf"(?:^|[\[(]|[\]:] ){_PICK}:? (?:of |from )?{_PULLS}")
# In a description: This is a backport of #7.
PICKS_PULLS = pattern(rf"{_OPENING}{_PICK}:? (?:of |from )?{_PULLS}")
# In a backport's title: (#7, #8), or from #7
SOURCE = pattern(rf"(?:\(|\bfrom ){_PULLS}")
# cp: `Add a cache (7)`
BARE_NUMBER = pattern(rf"\((?P<number>{NUMBER})\)`$")
# … into `release/1.2`
DESTINATION = pattern(r" (?:in)?to `?[\w./-]+`?(?: branch)?$")
# The end of a subject: (#7), (GH-7), (octo#7)
NUMBERED = pattern(rf"\((?:[\w-]{{0,39}}#|GH-)(?P<number>{NUMBER})\)`?$")
# * Add a cache (#7)
LISTED_SUBJECT = pattern(rf"^(?:\* )?(?P<title>.{{1,300}}) \((?:#|GH-)(?P<number>{NUMBER})\)$")
# commit 1a2b3c4, or "D1234567: "
NAMED_COMMIT = pattern(rf"(?:commit:? )?(?:(?P<diff>(?-i:D)\d{{5,12}})\b|(?P<commit>{_COMMIT})):? ?")
# revert-7-cache, cherry-pick-7-release, backport-7-to-1.2
BRANCH = pattern(rf"(?:(?P<revert>revert)|cherry-pick|backport)-(?P<number>{NUMBER})-(?!\d+(?:$|-))")
REASON = pattern(r"[:,(]| - | (?:as|because|since|due to|which|that)\b")
REFERENCES = pattern(_PULLS)
QUOTATION = pattern(r'".*"|".*…')
