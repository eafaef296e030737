"""GitHub's Markdown as HTML that can do nothing but be read."""

import re
from collections import Counter
from functools import lru_cache

import nh3

from pullbook.render.description.github import ADMONITIONS, github_html
from pullbook.text.html_tags import DROPPED_TAGS, SHOWN_TAGS

# The tags of ordinary prose, as the parser writes them
_PLAIN_TAG = r"(?:/?(?:p|li|code|ul|ol|strong|em|pre|h[1-6])>|br />)"
_TAG_START = re.compile(rf"<(?!{_PLAIN_TAG}|!--)(?:/?([A-Za-z][A-Za-z0-9]*+)(?=[\s/>]))?")
# The sanitiser's time grows with the square of the depth, so one tag may nest in itself only this far.
DEEPEST = 50
# The tags that stay open until they are closed, unlike <br> and <li>
_NESTING_TAG = re.compile(
    r"<(/?)(?!(?:br|d[dt]|hr|img|li|p|source|t[dhr])\b)([a-z0-9]++)[^<>]*+>?", re.IGNORECASE
)
_LANGUAGE = re.compile(r"language-[\w+#.-]{1,30}")
_FOOTNOTE = re.compile(r"fn(?:ref)?-[\w-]{1,40}")
_CLASSES = {"admonition-title", *(f"admonition {name}" for name in ADMONITIONS.values())}


def _filter_attribute(tag: str, name: str, value: str) -> str | None:
    if name == "class":
        return value if value in _CLASSES or (tag == "code" and _LANGUAGE.fullmatch(value)) else None
    if name == "id":
        return value if _FOOTNOTE.fullmatch(value) else None
    return " ".join(value.split())


_CLEANER = nh3.Cleaner(
    tags=set(SHOWN_TAGS),
    attributes={
        "*": set(),
        "a": {"href", "id"},
        "code": {"class"},
        "details": {"open"},
        "div": {"class"},
        "img": {"src", "alt"},
        "li": {"id"},
        "ol": {"start"},
        "p": {"class"},
        "td": {"align", "colspan", "rowspan"},
        "th": {"align", "colspan", "rowspan"},
    },
    attribute_filter=_filter_attribute,
    url_schemes={"http", "https", "mailto"},
    link_rel=None,
)


@lru_cache(maxsize=64)  # what a template leaves behind is the same in many descriptions
def safe_html(markdown: str, is_wrapped: bool = False) -> str:
    """Render Markdown, and keep only the tags and attributes that show text."""
    markup = _TAG_START.sub(_known_or_text, github_html(markdown, is_wrapped))
    if markup.count("<") - sum(map(markup.count, ("</", "<p>", "<li>", "<br />"))) > DEEPEST:
        markup = _flattened(markup)
    return _CLEANER.clean(markup).strip()


def _flattened(markup: str) -> str:
    """Drop the tags that nest too deeply, and keep their text."""
    depths: Counter[str] = Counter()

    def kept(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        depth = depths[name] if tag[1] else depths[name] + 1
        depths[name] = max(depth - 1, 0) if tag[1] else depth
        return tag[0] if depth <= DEEPEST else ""

    return _NESTING_TAG.sub(kept, markup)


def _known_or_text(tag: re.Match[str]) -> str:
    name = tag[1]
    # A lone capital is a type parameter, as in Tensor<B>, and not bold.
    if name and (
        name in SHOWN_TAGS or name in DROPPED_TAGS or (len(name) > 1 and name.lower() in SHOWN_TAGS)
    ):
        return tag[0]
    return f"&lt;{tag[0][1:]}"
