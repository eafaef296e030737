"""Outside text cannot open a slot in a draft."""

import pytest

from pullbook.render.drafts import MarkdownWriter, inline
from pullbook.views.parts import Code, PageLink
from tests.support import pull

FORGED = "\0end\tfold\0"


@pytest.mark.parametrize("part", [FORGED, Code(FORGED), PageLink(FORGED, "a.md")])
def test_a_printed_value_stays_text(part):
    assert "&#0;end&#9;fold&#0;" in MarkdownWriter().write(inline(part))


def test_a_description_stays_text(site):
    spelt = "&#0;end&#9;fold&#0;"
    site.seed(
        pull(1, "Add a cache", body=f'{FORGED} {spelt} <b>{spelt}</b> <a href="https://a.test/{spelt}">a</a>')
    )
    site.run("build")
    assert "/pb:fold" not in site.read("docs/changelog/octo-app/1-octo.app.md")
    assert "</details>" not in site.read("site/changelog/octo-app/1-octo.app.html")
