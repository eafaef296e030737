"""A rendered description, turned back into the GitHub Markdown that it came from."""

import html
import re

from bs4 import BeautifulSoup, Tag
from markdownify import ATX, MarkdownConverter
from selectolax.lexbor import LexborNode

from pullbook.github.references import NUMBERED_URL

# Far more than the longest description renders to. Past it, the words are kept and the markup is not.
_MOST_TAGS = 30_000
_ADDED_BY_GITHUB = (
    "svg, script, style, template, clipboard-copy, tool-tip, .zeroclipboard-container, .handle, .sr-only, "
    ".markdown-alert-title, a.anchor, .js-render-enrichment-loader, .email-hidden-toggle, "
    ".data-footnote-backref"
)
# "highlight-source-python", "highlight-text-html-basic"
_HIGHLIGHT = re.compile(r"highlight-(?:source-|text-)?([\w+#]+)")
_WOULD_BE_MARKUP = re.compile(r"[\\`*<]|(?<![^\W_])_|_(?![^\W_])|~(?=~)|&(?=#?\w+;)|\](?=\()")
_WOULD_START_BLOCK = re.compile(
    r"^( *[0-9]{0,9}?)((?<=[0-9])[.)] |(?<![0-9])(?:#{1,6} |[+-] |>))", re.MULTILINE
)

Tags = set[str]


def to_markdown(body: LexborNode, host: str, repo: str | None) -> str:
    """Convert a description's HTML, or give only its words if it is too large or too deep."""
    for added in reversed(body.css(_ADDED_BY_GITHUB)):
        added.decompose()
    markup = body.inner_html or ""
    if markup.count("<") > _MOST_TAGS:
        return body.text()
    try:
        return _Converter(host, repo).convert_soup(BeautifulSoup(markup, "html.parser")).strip()
    except RecursionError:
        return body.text()


class _Converter(MarkdownConverter):
    def __init__(self, host: str, repo: str | None) -> None:
        super().__init__(heading_style=ATX, bullets="-", table_infer_header=True)
        self._site = f"https://{host}/"
        self._repo = (repo or "").lower()

    def escape(self, text: str, parent_tags: Tags) -> str:
        """Escape only what would change meaning, so that `backward_dw` stays readable and searchable."""
        return _WOULD_BE_MARKUP.sub(r"\\\g<0>", text)

    def convert_p(self, el: Tag, text: str, parent_tags: Tags) -> str:
        text = _WOULD_START_BLOCK.sub(r"\1\\\2", text.strip())
        if "_inline" in parent_tags:
            return f" {text} "
        return f"\n\n{text}\n\n" if text else ""

    def convert_br(self, el: Tag, text: str, parent_tags: Tags) -> str:
        """In a description every line end is a break, and GitHub writes one after each `<br>`."""
        if "_inline" in parent_tags:
            return "<br>"
        return "" if str(el.next_sibling).startswith("\n") else "\n"

    def convert_a(self, el: Tag, text: str, parent_tags: Tags) -> str:
        classes, target = el.get_attribute_list("class"), self._absolute(el.get("href"))
        if "_noformat" in parent_tags or not target or not text.strip():
            return text
        if "user-mention" in classes or "team-mention" in classes:
            return el.get_text()
        if "issue-link" in classes and (issue := NUMBERED_URL.fullmatch(target)):
            return f"{'' if issue[1].lower() == self._repo else issue[1]}#{issue[2]}"
        # GitHub links each image to itself.
        if el.get_text() == target or (el.img and el.get("target") == "_blank"):
            return text if el.img else target
        return f"[{text.strip()}]({target})"

    def convert_img(self, el: Tag, text: str, parent_tags: Tags) -> str:
        description = str(el.get("alt") or "")
        if "emoji" in el.get_attribute_list("class"):
            return description
        # A browser points `src` at its own copy, and a private image's address carries a token.
        sources = (el.get("data-canonical-src"), el.get("src"), el.parent and el.parent.get("href"))
        source = next((url for url in map(self._absolute, sources) if url), "").partition("?jwt=")[0]
        return f"![{re.sub(r'[][]', '', description)}]({source})" if source else description

    def convert_input(self, el: Tag, text: str, parent_tags: Tags) -> str:
        if el.get("type") != "checkbox":
            return ""
        return ("[x]" if el.has_attr("checked") else "[ ]") + (
            "" if str(el.next_sibling).startswith(" ") else " "
        )

    def convert_pre(self, el: Tag, text: str, parent_tags: Tags) -> str:
        code = el.get_text().strip("\n")
        highlight = _HIGHLIGHT.search(" ".join(el.parent.get_attribute_list("class")) if el.parent else "")
        language = el.get("lang") or (highlight[1] if highlight else "")
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
        return f"\n\n{fence}{language}\n{code}\n{fence}\n\n"

    def convert_div(self, el: Tag, text: str, parent_tags: Tags) -> str:
        text = text.strip()
        if alert := re.search(r"markdown-alert-(\w+)", " ".join(el.get_attribute_list("class"))):
            text = "\n".join(f"> {line}".rstrip() for line in f"[!{alert[1].upper()}]\n{text}".split("\n"))
        return f" {text} " if "_inline" in parent_tags else f"\n\n{text}\n\n"

    def convert_details(self, el: Tag, text: str, parent_tags: Tags) -> str:
        return f"\n\n<details>\n{text.strip()}\n\n</details>\n\n"

    def convert_summary(self, el: Tag, text: str, parent_tags: Tags) -> str:
        return f"<summary>{html.escape(' '.join(el.get_text().split()), quote=False)}</summary>\n\n"

    def convert_td(self, el: Tag, text: str, parent_tags: Tags) -> str:
        return " " + " ".join(text.replace("|", r"\|").split()) + " |"

    convert_th = convert_td

    def _absolute(self, target: object) -> str:
        """Links into a mirror's or a browser's own files lead nowhere, and are dropped."""
        if not isinstance(target, str) or not target.startswith(("/", "http://", "https://", "mailto:")):
            return ""
        target = self._site + target[1:] if re.match("/(?!/)", target) else target
        return re.sub(r"[\s()<>]", lambda found: f"%{ord(found[0]):02X}", target)
