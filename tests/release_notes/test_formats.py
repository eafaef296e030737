"""How a changelog is cut into releases, and turned into Markdown."""

import pytest

from pullbook.model.release_notes import CUT_SHORT
from pullbook.release_notes.convert import Converter, link_targets
from pullbook.release_notes.roles import NotesPlace
from pullbook.release_notes.sections import Chunk, markup_of, sections_of
from pullbook.release_notes.titles import read_title

PULL = "https://github.com/octo/app/pull"


def read(path, text):
    markup, place = markup_of(path, text), NotesPlace("github.com", "octo/app", "main", path)
    targets = link_targets(text, markup)
    return {
        str(section.title.version.version): Converter({}).markdown(section.chunks, markup, targets, place)
        for section in sections_of(text, markup, lambda words: words <= {"octo", "app"})
        if section.title.version
    }


@pytest.mark.parametrize(
    ("title", "version"),
    [
        ("0.28.1 (6th December, 2024)", "0.28.1"),
        ("[1.18.0](https://example.com/v1.17.0...v1.18.0) - 2026-08-11 ## {: #v9.9 }", "1.18.0"),
        ("`v2.12.1 <https://example.com/2.12.0...2.12.1>`__", "2.12.1"),
        ("v2.6.0, Mon June 22, 2026", "2.6.0"),
        ("12.03.2020 - 1.4", "1.4"),
        ("2026.03.06, Version 1.52.1 (Stable)", "1.52.1"),
        ("2024.10.1 (2024-10-03)", "2024.10.1"),
        ("CHANGES FROM 3.1 TO 3.2", "3.2"),
        ("Changes between 1.1.0 and 1.1.1 [11 Sep 2018]", "1.1.1"),
        ("Version 2.0 beta 1", "2.0b1"),
        ("1.4.0-rc2 (October 23, 2018)", "1.4.0rc2"),
        ("Version 15", "15"),
        ("Changes since 1.1", None),
        ("3.9.1 and 3.9.2", None),
        ("1.2.x", None),
        ("٣.٤", None),
        ("Unreleased", None),
    ],
)
def test_a_heading_names_one_version_or_none(title, version):
    found = read_title(title)
    assert (found and found.version and str(found.version.version)) == version


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            "CHANGELOG.md",
            "# Log\n\n## Unreleased\n\n- Soon\n\n## [1.1] - 2026-01-02\n\n- New\n\n---\n\n## 1.0\n- Old",
        ),
        ("CHANGELOG.md", "### 1.1\n\n- New\n\n# 1.0\n\n- Old\n\n# Licence\n\nMIT"),
        ("HISTORY.md", "1.1 / 2026-01-02\n====\n\n  - New\n\n1.0\n====\n\n  - Old"),
        (
            "CHANGES.rst",
            "Version 1.1\n---\n\nReleased 2026-01-02\n\n-   New\n\n.. _old:\n\nVersion 1.0\n---\n\n* Old",
        ),
        ("CHANGES.rst", "=======\nApp 1.1\n=======\n\n- New\n\n=======\nApp 1.0\n=======\n\n- Old"),
        (
            "NEWS",
            "#\n## (C) 2001.\n#\n\n## Current\n - Soon\n## 1.1 (May 6, 2026)\n - New\n## 1.0\n - Old",
        ),
        (
            "NEWS",
            "* Noteworthy changes in release 1.1 (2026-01-02)\n\n- New\n\n* Changes in release 1.0\n\n- Old",
        ),
        ("ChangeLog", "Changes in 1.1 (2 Jan 2026)\n- New\nChanges in 1.0 (1 Jan 2026)\n- Old"),
        ("CHANGES", "1.1 (2026-01-02)\n\n- New\n\n1.0\n---\n\n- Old"),
        ("CHANGELOG.md", "## Open Thing 1.1\n\n- New\n\n## Open Thing 1.0\n\n- Old"),
    ],
)
def test_each_layout_gives_each_release_its_own_lines(path, text):
    assert read(path, text) == {"1.1": "- New", "1.0": "- Old"}


def test_a_number_in_a_lesser_heading_or_in_code_starts_no_release():
    text = (
        "## 2.0\n\n### Python 3.8\n\nGone.\n\n### 1.0 users\n\n```\n# 1.0\n```\n\n### Changes in 2.0\n\nAll."
    )
    assert read("CHANGES.md", f"{text}\n\n## 1.0\n\nFirst.") == {
        "2.0": text.partition("\n\n")[2],
        "1.0": "First.",
    }


def test_a_patch_at_the_end_of_its_line_s_page_is_not_part_of_it():
    text = "What's new in 3.2\n=====\n\nMuch.\n\n3.2.1 mends a crash\n-----\n\nLittle."
    assert read("3.2.rst", text) == {"3.2": "Much.", "3.2.1": "Little."}


def test_a_part_may_be_of_its_release_s_level_and_an_empty_one_is_dropped():
    text = "### 1.0.1\n### Features\n### Bug Fixes\n\n- One\n\n### 1.0.0\n\n- Two"
    assert read("CHANGES.md", text)["1.0.1"] == "### Bug Fixes\n\n- One"


def test_markdown_links_hold_without_their_file():
    text = (
        "## 1.1\n\n- Né [one][a], [#7], [a][] and\n  [more](../x.md) {pr}`8`<!-- no -->\n\n"
        "## 1.0\n\n- Old\n\n"
        f"[a]: https://example.com/a\n[#7]: {PULL}/7\n"
    )
    assert read("docs/changes.md", text) == {
        "1.1": f"- Né [one](https://example.com/a), [#7]({PULL}/7), [a](https://example.com/a) and "
        f"[more](https://github.com/octo/app/blob/main/x.md) [#8]({PULL}/8)",
        "1.0": "- Old",
    }


def test_restructured_text_becomes_markdown():
    text = """1.1
===

Fixed
-----

- :meth:`~app.Pool.close` and ``a*b`` work with uvloop_. :pr:`7, 8` :issue:`other/lib#9`

  .. code-block:: python

      close()

.. admonition:: Take care
    :class: tip

    Of __init__ and <name>.

.. _uvloop: https://example.com/uv
"""
    assert read("CHANGES.rst", text)["1.1"] == (
        f"### Fixed\n\n- `close` and `a*b` work with [uvloop](https://example.com/uv). [#7]({PULL}/7), "
        f"[#8]({PULL}/8) [other/lib#9](https://github.com/other/lib/issues/9)\n\n  ```\n  close()\n  ```\n\n"
        "> Take care\n>\n> Of \\_\\_init__ and \\<name>."
    )


def test_restructured_text_includes_no_file_and_passes_no_html(tmp_path):
    (own := tmp_path / "own.txt").write_text("from the disk")
    text = (
        f"1.1\n===\n\nKept *open.\n\n.. include:: {own}\n\n.. csv-table::\n   :file: {own}\n\n"
        ".. raw:: html\n\n   <b>raw</b>\n\n.. role:: html(raw)\n   :format: html\n\n:html:`<i>`\n"
    )
    said = read("CHANGES.rst", text)["1.1"]
    assert said.startswith("Kept \\*open.") and said.endswith("`<i>`")
    assert "from the disk" not in said and "<b>" not in said


def test_docutils_is_not_given_the_same_text_twice(monkeypatch):
    chunks, place = sections_of("1.1\n===\n\n``a``", "rst", lambda _: True)[0].chunks, NotesPlace("h", "o/a")
    (first := Converter({})).markdown(chunks, "rst", {}, place)
    monkeypatch.delattr("pullbook.release_notes.convert._from_rst")
    assert Converter(first.parsed).markdown(chunks, "rst", {}, place) == "`a`"


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("* The `--a' option and `b' work", "* The `--a` option and `b` work"),
        ("* `a 'b' c` and `it's' d` stay", "* `a 'b' c` and `it's' d` stay"),
        ("*** Take care ***", "*** Take care ***"),
        (" o One\n o Two", "- One\n- Two"),
        ("** Build\n\n*** It is quicker", "- Build\n\n  - It is quicker"),
        ("      Fixes:\n   #1 ..\n  #2 #3  One\n     #4  Two", "Fixes:\n- #1 #2 #3 One\n- #4 Two"),
    ],
)
def test_plain_text_keeps_its_quotations_and_its_items(text, markdown):
    assert read("NEWS", f"Version 1.1\n{text}") == {"1.1": markdown}


def test_what_is_cut_off_is_not_converted():
    converter, chunks = Converter({}), [Chunk(1, None, f"{n} " + "word " * 500) for n in range(1000)]
    assert converter.markdown(chunks, "rst", {}, NotesPlace("h", "o/a")).endswith(CUT_SHORT)
    assert len(converter.parsed) < 100
