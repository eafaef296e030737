"""What projects call each kind in their labels, title prefixes, tags and templates."""

import re

from pullbook.model import Kind

# When one source names several kinds, the earliest wins: a fix that is also labelled `tests` is a fix.
_NAMES: dict[Kind, str] = {
    "breaking": """breaking, breaking change, bc breaking, bc break, api break, api breaking, breaks api,
        backward incompatible, backwards incompatible, incompatible change, semver major""",
    "security": "security, security fix, vulnerability, cve",
    "deprecation": "deprecation, deprecate, deprecated, depr",
    "revert": "revert, rollback",
    "performance": "performance, perf, performance improvement, performance optimization, speedup",
    "fix": """fix, fixes, fixed, bug, bugfix, bugfixes, bug fix, bug fixes, hotfix, hot fix, critical bug,
        regression, defect""",
    "feature": """feature, feat, new feature, feature request, enhancement, enh, improvement, semver minor""",
    "docs": """docs, doc, documentation, documentation change, documentation update, docs update,
        documentation only, readme, docstring, tutorial, example""",
    "maintenance": """maintenance, maint, mnt, chore, ci, ci cd, build, bld, build system, infra,
        infrastructure, infra build change, test, tst, testing, unit test, test fix, qa, refactor,
        refactoring, code refactoring, code refactor, cleanup, clean up, cln, style, sty, code style update,
        lint, typing, typ, deps, dependencies, github actions, gh actions, internal, tech debt, housekeeping,
        not user facing, skip changelog, no changelog""",
}

# Gitmoji, each as a character and as its code. Those that could be any of several kinds are left out.
_EMOJI: dict[Kind, str] = {
    "breaking": "💥 :boom: :collision:",
    "security": "🔒 :lock:",
    "deprecation": "🗑 :wastebasket:",
    "revert": "⏪ :rewind:",
    "performance": "⚡ :zap:",
    "fix": "🐛 :bug: 🚑 :ambulance: 🩹 :adhesive_bandage:",
    "feature": "✨ :sparkles:",
    "docs": "📝 :memo:",
    "maintenance": """♻ :recycle: 🎨 :art: ✅ :white_check_mark: 💚 :green_heart: 👷 :construction_worker:
        ⬆ :arrow_up: ⬇ :arrow_down: 📌 :pushpin: 🔖 :bookmark: 🚨 :rotating_light:""",
}

KIND_OF_EMOJI = {emoji: kind for kind, listed in _EMOJI.items() for emoji in listed.split()}
PRECEDENCE = tuple(_NAMES)

_KIND_NAMED = {
    name.strip() + plural: kind
    for kind, names in _NAMES.items()
    for name in names.split(",")
    for plural in ("", "s")
}

# The `type: ` of `type: bug`. `module: docs` is left whole, because it names an area and not a kind.
_LABEL_GROUP = re.compile(r"(?:type|kind|topic|category|change|changelog|pr|semver|t|c) ")
# :bug:, as opposed to the colon in type:bug
_EMOJI_CODE = re.compile(r"(?<!\w):[a-z_]{1,30}:")
_WORD = re.compile(r"[^\W_]+")


def plain(name: str) -> str:
    """A name without its case, punctuation or emoji: `BC-Breaking 💥` is `bc breaking`."""
    return " ".join(_WORD.findall(name.lower()))


def kind_named(name: str) -> Kind | None:
    """Look up the kind that a prefix, a tag or a checkbox names."""
    return _KIND_NAMED.get(plain(name))


def kind_labelled(label: str) -> Kind | None:
    """Look up the kind that a label names, with or without a group such as `type:`."""
    name = plain(_EMOJI_CODE.sub("", label))
    group = _LABEL_GROUP.match(name)
    return _KIND_NAMED.get(name) or (_KIND_NAMED.get(name[group.end() :]) if group else None)
