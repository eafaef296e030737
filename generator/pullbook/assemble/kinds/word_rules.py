"""What a title's words suggest when nothing declares a kind. The first rule that applies wins."""

from pullbook.assemble.kinds.words import WordRule

_ADD = "add, implement, introduce, support, allow, enable, expose, provide, accept, new"
_REMOVE = "remove, drop, delete, prune, retire, removal, scheduled removal"
_FIX = "fix, fixup, bugfix, hotfix, resolve, correct, repair"

_DOCS = """doc, documentation, docstring, doc string, readme, tutorial, faq, glossary, user guide,
    changelog, release note, contributing, sphinx, readthedocs, intersphinx, mkdocs, numpydoc,
    api reference, getting started, <page>"""
_DOCS_BUILD = "doc build, docs build, documentation build, readthedocs config"
_WRITING = """typo, grammar, spelling, wording, example, guide, instruction, notebook, broken link,
    dead link, hyperlink, best practice, paragraph, website, screencast, blog, badge, logo,
    citation, diagram, how-to, see also, of contents, toc, landing page, api page, web page, home page,
    terminology, explanation, clarification"""
_TESTS = """test, testing, unittest, <test>, pytest, xfail, flaky, fixture, doctest, codecov,
    golden value"""
_CI = """ci, cicd, ci/cd, workflow, github action, gh action, gha, travis, appveyor, circleci, jenkins,
    dependabot, codeowner, dockerfile, upstream build, pr template, issue template, <tooling>"""
_TIDINESS = """lint, linter, linting, mypy, flake8, ruff, isort, pylint, pyupgrade, clang-format,
    clang-tidy, pre-commit, typing, type hint, typehint, type annotation, type checking, whitespace,
    copyright, license, codespell, pep8, code style, code format, compiler warning, compilation warning,
    build warning"""
_PACKAGING = "cmake, makefile, setuptools, submodule, version bump, version increase, bump version"
_UNUSED = """unused, unneeded, unnecessary, redundant, dead, duplicate, duplicated, stale, obsolete,
    outdated, leftover, useless, superfluous, unwanted, stray, extra, commented, debug, internal, private,
    <private>, comment, todo"""
_SYMPTOMS = """bug, crash, crashing, hang, hanging, deadlock, segfault, leak, leaking, race condition,
    data race, corruption, overflow, incorrect, incorrectly, wrong, broken, not working, workaround,
    work around, infinite loop, edge case, corner case, mismatch"""
_SPEED = """faster, speed up, speeds up, speedup, speed-up, speed, performance, perf, optimize, optimise,
    optimized, micro-optimization, more efficient, efficiency, overhead, vectorize, parallelize, fast path,
    memory usage, memory footprint, peak memory"""
# Phrases in which "test" is something that the product does, and not a check on it.
_NOT_OUR_TESTS = """latency test, bandwidth test, test step, test loop, test set, test dataloader,
    test time, test data, test epoch, statistical test, for testing, when, while"""
# "Remove X when empty" and "Remove use of X" change how something works; X itself stays.
_STAYS = """when, if, after, before, during, use, usage, call, check, assert, assertion, warning, error,
    import, dependency, reference, restriction, limit, requirement, workaround, hack, logic, print,
    checking, code, var, variable, macro, helper, overhead, package, file, folder, makefile, <source>"""

_DECISIVE = (
    WordRule("revert", opens="revert, back out"),
    WordRule(
        "security",
        says="""<cve>, vulnerability, vulnerabilities, security fix, security issue, security hole, xss,
            csrf, ssrf, redos, for security, sql injection, command injection, code injection,
            shell injection, path traversal, directory traversal, remote code, arbitrary code,
            privilege escalation""",
        unless=f"scan, scanner, scanning, policy, reporting, trust, allow, support, {_DOCS}, {_CI}",
    ),
    WordRule("deprecation", opens="deprecate"),
)

TESTS_RULE = WordRule("maintenance", says=_TESTS, unless=_NOT_OUR_TESTS)

_NOT_THE_PRODUCT = (
    WordRule("docs", opens="document, clarify, explain, describe, mention, reword", unless="error, message"),
    WordRule("maintenance", opens="pin, unpin, xfail, unskip, merge branch, merge remote-tracking"),
    WordRule("docs", says=_DOCS, unless=f"ci, workflow, {_DOCS_BUILD}"),
    WordRule("maintenance", says=f"{_CI}, {_TIDINESS}, {_DOCS_BUILD}"),
    TESTS_RULE,
    WordRule("docs", says=_WRITING, unless="example input, support, in notebook"),
    WordRule(
        "docs", opens="add document, add note, add comment, add link, add description, add section, add info"
    ),
)

# Something that users could have relied on is gone.
_REMOVALS = (
    WordRule(
        "breaking",
        says="breaking change, bc-breaking, backward incompatible, backwards incompatible",
        unless=f"no, not, without, avoid, prevent, check, detect, make, {_FIX}",
    ),
    WordRule("maintenance", opens=_REMOVE, says=_UNUSED, unless="deprecated"),
    WordRule(
        "breaking",
        opens=_REMOVE,
        says="deprecated, deprecation, legacy, support, compatibility, in favor, in favour",
        unless="use, usage, call, reference, unused, dead, deprecation warning, import",
    ),
    WordRule("breaking", says="remove deprecated, removed deprecated, drop deprecated"),
    WordRule("breaking", opens="drop", says="python, <version>", unless="pin, restriction, workaround"),
    WordRule(
        "breaking",
        opens="bump, raise, increase",
        says="min version, minimum version, min dep, minimum supported, minimum required, minimum python",
    ),
    WordRule(
        "breaking",
        opens=_REMOVE,
        says="api, arg, argument, parameter, kwarg, option, flag, property, method, hook, integration",
        unless=_STAYS,
    ),
    WordRule("breaking", opens=_REMOVE, says="<name>", unless=f"{_STAYS}, in, inside, for, on, to"),
)

_STATED_PURPOSE = (
    WordRule("maintenance", opens="bump"),
    WordRule("fix", opens=_FIX),
    WordRule(
        "deprecation",
        says="deprecate, deprecating, deprecation, as deprecated",
        unless="avoid, silence, ignore, suppress, handle, adjust, filter, remove, fix",
    ),
    WordRule(
        "maintenance",
        opens="avoid, ignore, silence, suppress, handle, adjust",
        says="deprecated, deprecation",
    ),
    WordRule("fix", opens=_ADD, says="to avoid, to prevent, to fix, add back, a fix, fix for, workaround"),
    WordRule("feature", opens=_ADD),
    WordRule("performance", says=_SPEED, unless=f"counter, benchmark, metric, report, {_FIX}"),
    WordRule("performance", opens="accelerate, fuse, tune, overlap"),
    WordRule(
        "performance",
        opens="avoid, reduce, skip",
        says="copy, copies, copying, memory, allocation, latency, recomputing, compile time, import time",
    ),
    WordRule(
        "fix",
        says=f"fix, fixed, fixing, bugfix, bug-fix, hotfix, {_SYMPTOMS}",
        unless="fixed size, fixed point",
    ),
    WordRule("maintenance", says=_PACKAGING),
    WordRule(
        "maintenance",
        opens="update, upgrade, change, release",
        says="<version>, version, dependencies",
        unless="for, in, behavior, default",
    ),
    WordRule(
        "maintenance",
        opens="""refactor, clean, cleanup, clean-up, tidy, reformat, apply formatting, reorganize,
            restructure, deduplicate, silence, migrate""",
    ),
    WordRule("maintenance", says="refactor, refactoring, cleanup"),
)

# These open fixes and refactorings as often as features, so the files are the better guide.
VAGUE_RULE = WordRule("feature", opens="improve, better, extend, generalize, simplify, rename")

# Titles that describe the right behaviour, which implies that it was wrong before.
_HINTS = (
    VAGUE_RULE,
    WordRule("feature", opens=_REMOVE, says="restriction, limit, limitation, requirement"),
    WordRule(
        "fix",
        opens="""avoid, prevent, ensure, make sure, handle, don't, dont, do not, never, preserve, keep,
            retain, respect, honor, honour, restore, guard, catch, check, cast, coerce, reset, initialize,
            propagate, sanitize, close, always, only, ignore, skip, address, patch, clear, delay, defer,
            maintain, enforce, detect, normalize, override""",
    ),
    WordRule("feature", opens="raise, warn", unless="instead"),
    WordRule(
        "fix",
        says="""correctly, properly, correct, should, shouldn't, doesn't, raising, work with, work without,
            fail, failing, failure, issue, to prevent, missing, empty, nan, once, before, when, not, again""",
        unless="support",
    ),
    WordRule("docs", says="link, description, comment, mention"),
    WordRule("maintenance", says="coverage, duplication, build, job"),
    WordRule("maintenance", opens="remove, delete"),
)

WORD_RULES = (*_DECISIVE, *_NOT_THE_PRODUCT, *_REMOVALS, *_STATED_PURPOSE, *_HINTS)
