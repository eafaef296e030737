"""GitHub's Markdown as HTML that can do nothing but be read."""

import re
from functools import lru_cache

import comrak
import nh3

_TAGS = frozenset({
    "a", "b", "blockquote", "br", "code", "dd", "del", "details", "div", "dl", "dt", "em", "h1", "h2", "h3",
    "h4", "h5", "h6", "hr", "i", "img", "ins", "kbd", "li", "mark", "ol", "p", "picture", "pre", "q", "s",
    "samp", "section", "span", "strong", "sub", "summary", "sup", "table", "tbody", "td", "tfoot", "th",
    "thead", "tr", "tt", "ul",
})  # fmt: skip
# Known to browsers, and dropped without a trace as on GitHub. Any other tag is someone's `vector<int>`.
_DROPPED = frozenset(
    ["abbr", "caption", "center", "figcaption", "figure", "font", "small", "source", "strike", "u", "video"]
)
_TAG_START = re.compile(r"<(?!!--)(?:/?([A-Za-z][A-Za-z0-9]*+)(?=[\s/>]))?")
_LANGUAGE = re.compile(r"language-[\w+#.-]{1,30}")
_FOOTNOTE = re.compile(r"fn(?:ref)?-[\w-]{1,40}")
_ALERT = re.compile(r'<div class="markdown-alert markdown-alert-(\w+)">\n<p class="markdown-alert-title">')
_ADMONITIONS = {"note": "note", "tip": "tip", "important": "info", "warning": "warning", "caution": "danger"}
_CLASSES = {"admonition-title", *(f"admonition {name}" for name in _ADMONITIONS.values())}
_CHECKBOXES = {
    '<input type="checkbox" checked="" disabled="" />': "☑",
    '<input type="checkbox" disabled="" />': "☐",
}


def _filter_attribute(tag: str, name: str, value: str) -> str | None:
    if name == "class":
        return value if value in _CLASSES or (tag == "code" and _LANGUAGE.fullmatch(value)) else None
    if name == "id":
        return value if _FOOTNOTE.fullmatch(value) else None
    return " ".join(value.split())


_EXTENSIONS = comrak.ExtensionOptions()
for _name in ("alerts", "autolink", "footnotes", "shortcodes", "strikethrough", "table", "tasklist"):
    setattr(_EXTENSIONS, _name, True)
_RENDERING = comrak.RenderOptions()
_RENDERING.unsafe_ = True  # raw HTML goes on to the sanitiser
_RENDERING.hardbreaks = True

_CLEANER = nh3.Cleaner(
    tags=set(_TAGS),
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
def safe_html(markdown: str) -> str:
    markup: str = comrak.render_markdown(markdown, extension_options=_EXTENSIONS, render_options=_RENDERING)
    for checkbox, character in _CHECKBOXES.items():
        markup = markup.replace(checkbox, character)
    markup = _ALERT.sub(_admonition, markup)
    return _CLEANER.clean(_TAG_START.sub(_known_or_text, markup)).strip()


def _admonition(alert: re.Match[str]) -> str:
    return f'<div class="admonition {_ADMONITIONS.get(alert[1], "note")}">\n<p class="admonition-title">'


def _known_or_text(tag: re.Match[str]) -> str:
    name = tag[1]
    # A lone capital is a type parameter, as in Tensor<B>, and not bold.
    if name and (name in _TAGS or name in _DROPPED or (len(name) > 1 and name.lower() in _TAGS)):
        return tag[0]
    return f"&lt;{tag[0][1:]}"
