"""The tags of HTML that GitHub reads as markup."""

SHOWN_TAGS = frozenset({
    "a", "b", "blockquote", "br", "code", "dd", "del", "details", "div", "dl", "dt", "em", "h1", "h2", "h3",
    "h4", "h5", "h6", "hr", "i", "img", "ins", "kbd", "li", "mark", "ol", "p", "picture", "pre", "q", "s",
    "samp", "section", "span", "strong", "sub", "summary", "sup", "table", "tbody", "td", "tfoot", "th",
    "thead", "tr", "tt", "ul",
})  # fmt: skip
# Known to browsers, and dropped without a trace as on GitHub. Any other tag is someone's `vector<int>`.
DROPPED_TAGS = frozenset(
    ["abbr", "caption", "center", "figcaption", "figure", "font", "small", "source", "strike", "u", "video"]
)
