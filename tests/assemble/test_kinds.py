import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pullbook.assemble.kinds.decide import classify
from pullbook.model import KINDS, Verdict
from pullbook.settings import KindRule
from tests.support import record

TEMPLATE = """## Type of change

- [{docs}] Documentation change (only the documentation)
- [{fix}] Bug fix (non-breaking change which mends a fault)
- [{feature}] New feature (non-breaking change which adds something)
- [{breaking}] Breaking change (would stop something from working)

## Checklist

- [x] I have added tests
- [x] No breaking changes
"""


def verdict(title="Widgets", rules=(), **facts):
    return classify(record(title=title, **facts), rules, None)


def ticked(*boxes):
    return TEMPLATE.format_map({box: "x" if box in boxes else " " for box in KINDS})


def test_each_source_outranks_the_next_and_gives_its_reason():
    facts = {
        "title": "perf: Fix the cache",
        "labels": ("Area: Core", "documentation"),
        "body": ticked("feature"),
    }
    rules = [KindRule(kind="security", labels=("area: core",))]
    assert verdict(rules=rules, **facts) == Verdict(
        "security", "One of this site's rules matches its label “Area: Core”."
    )
    assert verdict(**facts) == Verdict("docs", "It is labelled “documentation”.")
    assert verdict(facts["title"], body=facts["body"]) == Verdict(
        "performance", "Its title starts with “perf”."
    )
    assert verdict("Fix the cache", body=facts["body"]) == Verdict(
        "feature", "Its “New feature” box is ticked."
    )
    assert verdict("Fix the cache") == Verdict("fix", "Its title says “fix”.")
    assert verdict(None) == Verdict("feature", "Nothing marks it as another kind.", is_guess=True)


def test_the_first_of_the_sites_rules_wins_and_is_never_merely_probable():
    rules = [KindRule(kind="breaking", titles=(r"^\[bc\]",)), KindRule(kind="docs", titles=("cache",))]
    assert verdict("[BC] Fix the cache", rules) == Verdict(
        "breaking", "One of this site's rules matches its title."
    )


@pytest.mark.parametrize(
    ("labels", "kind"),
    [
        (("topic: bc_breaking",), "breaking"),
        (("type:bug",), "fix"),
        (("kind/cleanup",), "maintenance"),
        ((":bug: Bug",), "fix"),
        (("🚀 Performance",), "performance"),
        (("tests", "bug", "documentation"), "fix"),
        (("non-breaking", "not a bug", "module: docs", "Reverted"), "feature"),
    ],
)
def test_labels_are_read_in_any_spelling_and_any_order(labels, kind):
    assert verdict(labels=labels).kind == kind
    assert verdict(labels=labels[::-1]) == verdict(labels=labels)


@pytest.mark.parametrize(
    "facts",
    [
        {"title": "feat(api)!: Return lists"},
        {"title": "[Core][Breaking] Return lists"},
        {"title": "fix: Return lists", "body": ticked("fix", "breaking")},
        {"title": "perf!(api): Return lists"},
        {"title": "api!: Return lists"},
        {"title": "fix: BREAKING CHANGE: Return lists"},
        {"title": "fix: Return lists (breaking)"},
        {"title": "fix: 💥 Return lists"},
        {"title": "feat!: Return lists", "files": ("README.md",)},
        {"body": "**BREAKING CHANGE:** None is refused"},
        {"body": "* BREAKING: lists are returned"},
        {"body": "Breaking change: lists are returned"},
        {"commit_messages": ("Tidy", "Use lists\n\nBREAKING-CHANGE: `load` returns one")},
        {"origin": "history", "body": "* Tidy\n\n* feat(io)!: Return lists"},
        {"body": "Lists are simpler.\n\nBREAKING CHANGE: `load` returns a list"},
    ],
)
def test_a_declared_break_is_certain_and_no_milder_label_hides_it(facts):
    found = verdict(labels=("enhancement",), **facts)
    assert (found.kind, found.probable) == ("breaking", False)


@pytest.mark.parametrize(
    "body",
    [
        ticked(),
        "This is not a breaking change.",
        "BREAKING CHANGE: none",
        "BREAKING CHANGE: No.",
        "BREAKING CHANGE: No API changes",
        "**BREAKING CHANGES:**\n\n- N/A",
        "BREAKING CHANGE:\n\n## Testing",
        "BREAKING CHANGE:\n\nSigned-off-by: Ada",
        "Breaking change: yes/no",
        "Breaking changes:\nList them here.",
        "- [x] Breaking changes are documented",
        "- [x] Breaking change? No",
        "<!--\n- [x] Breaking change\nBREAKING CHANGE: say what\n-->",
        "<details><summary>Their notes</summary>\n\nBREAKING CHANGE: theirs\n</details>",
        "<details><details>One</details>\n\nBREAKING CHANGE: theirs\n</details>",
        "~~~\nBREAKING CHANGE: theirs\n~~~",
        "````\n```\nBREAKING CHANGE: theirs\n```\n````",
        "<pre>\nBREAKING CHANGE: theirs\n</pre>",
        "Their log:\n\n    BREAKING CHANGE: theirs",
        "<blockquote>\n\nBREAKING CHANGE: theirs\n\n- [x] Breaking change\n</blockquote>",
        "> They say:\nBREAKING CHANGE: theirs",
        "- [x] ~~Breaking change~~",
        "## Checklist\n- [x] Tests\n- [x] Documentation",
    ],
)
def test_a_templates_own_words_declare_nothing(body):
    assert verdict(body=body) == verdict()


@pytest.mark.parametrize(("title", "kind"), [("Support lists", "feature"), ("Fix lists", "fix")])
def test_the_title_decides_between_a_ticked_fix_and_a_ticked_feature(title, kind):
    assert verdict(title, body=ticked("fix", "feature", "docs")).kind == kind


TITLES = {
    "breaking": ["Remove the deprecated `load` function", "Drop Python 3.8", "Remove support for Solaris"],
    "security": ["Fix CVE-2031-1234", "Prevent path traversal in uploads", "fix(security): Escape names"],
    "deprecation": ["Deprecate `load`", "Add a deprecation warning to `load`"],
    "feature": [
        "Add a cache and tests",
        "Token drop support",
        "Add a fixed size buffer",
        "Add video uploads",
        "Add `Trainer.test`",
        "Support trusting remote code",
        "Remove the limit on names",
        "Feature/lists",
    ],
    "performance": ["Speed up parsing", "[JAX] Avoid a copy in `concat`"],
    "fix": [
        "group/app!12 - Fixed the parser + tests",
        "cp: `Fix the parser (12)` into `release-docs`",
        "tcp/pair: Don't close twice",
        ":bug: Handle empty files (#12)",
        "BUG Empty files",
        "Replay (!12): Handle empty files",
        'Reland "Handle empty files"',
        "Fix std::move in the parser",
    ],
    "revert": ['Revert "feat!: Drop Python 3.8"', '[Dev] Revert "Fix the docs"'],
    "docs": [
        "Fix a typo",
        "Update install.rst [skip ci]",
        "fix(docs): Mend links",
        "Document the security policy",
    ],
    "maintenance": [
        "Remove dead code",
        "Remove unused `load_all`",
        "Remove `_helper`",
        "Remove the Python 3.8 CI job",
        "Delete old_script.sh",
        "Remove use of deprecated NumPy aliases",
        "Add vulnerability scanning to CI",
        "Fix `test_merge` on Windows",
        "fix(ci): Retry uploads",
        "Bump actions/checkout from 3 to 4",
    ],
}


@pytest.mark.parametrize(("title", "kind"), [(title, kind) for kind in TITLES for title in TITLES[kind]])
def test_a_title_alone_gives_a_kind_and_a_break_only_as_probable(title, kind):
    found = verdict(title)
    assert (found.kind, found.probable) == (kind, kind == "breaking")


@settings(derandomize=True, deadline=None)
@given(st.text("[]()!:`-x \nfiBREAKING<\x00é"), st.text("[]-x \n`<!Bug fi"), st.lists(st.text(), max_size=2))
def test_any_text_gets_a_kind_and_a_sentence(title, body, labels):
    found = verdict(title, body=body, labels=tuple(labels))
    assert found.kind in KINDS
    assert found.reason.endswith(".")


@pytest.mark.parametrize(
    ("title", "files", "kind"),
    [
        ("Add a cache", "README.md docs/conf.py", "docs"),
        ("Add a cache", ".github/workflows/docs.yml docs/a.md docs/b.md", "docs"),
        ("Fix the parser", ".github/workflows/test.yml tests/README.md", "maintenance"),
        ("Remove the deprecated `load` function", "tests/test_load.py", "maintenance"),
        ("Drop Python 3.8", "docs/install.md", "docs"),
        ("Drop Python 3.8", "pyproject.toml README.md", "breaking"),
        ("Add zlib", "pyproject.toml uv.lock", "maintenance"),
        ('Revert "Add a guide"', "docs/guide.md", "revert"),
        ("fix: Retry uploads", "tests/test_upload.py", "fix"),
        ("Fix a docstring", "app/load.py", "docs"),
        ("Add streams, with a tutorial", "app/load.py docs/streams.md tests/test_load.py", "feature"),
        ("Fix the port in the example", "examples/serve.py", "fix"),
        ("Fix the leak that a test found", "app/load.py tests/test_load.py", "fix"),
        ("Fix the flaky tests", "app/load.py tests/test_a.py tests/test_b.py", "maintenance"),
    ],
)
def test_files_come_after_what_people_declared_and_before_words(title, files, kind):
    found = verdict(title, files=tuple(files.split()))
    assert (found.kind, found.is_guess) == (kind, False)


def test_the_reason_names_what_changed():
    assert verdict(files=("ci/run", "a_test.go", "README")).reason == "It changes only tests, CI and docs."


@pytest.mark.parametrize(
    ("files", "kind"),
    [
        ("", "feature"),
        ("app/load.py tests/test_load.py", "fix"),
        ("app/load.py docs/load.md tests/test_load.py", "feature"),
        ("a.c b.c c.c d.c e.c", "maintenance"),
    ],
)
def test_a_default_is_a_guess(files, kind):
    found = verdict(files=tuple(files.split()))
    assert (found.kind, found.is_guess, found.probable) == (kind, True, False)
