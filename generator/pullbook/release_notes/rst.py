"""reStructuredText to Markdown. No directive of docutils runs, so none can read a file or pass HTML."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from textwrap import dedent, indent
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Directive, Parser, directives, states
from docutils.statemachine import StringList

from pullbook.release_notes.roles import NotesPlace, code, escaped, role_text

_DIRECTIVE = re.compile(r"([\w.+:-]{1,80}?) ?::(?=\s|$)")
_OPTIONS = re.compile(r"^:[\w-]+:(?: .*)?$")
_CODE = ("code", "code-block", "doctest", "ipython", "math", "parsed-literal", "sourcecode", "testcode")
_UNSHOWN = re.compile(
    r"(?:py:)?(?:current)?module|contents|default-role|figure|highlight|image|(?:literal)?include|index|meta"
    r"|raw|role|toctree|towncrier.*|testsetup|testcleanup|testoutput"
)
_LABELS = {"versionadded": "Added in", "versionchanged": "Changed in", "seealso": "See also"}
_UNLABELLED = ("admonition", "container", "only", "rubric", "topic")


class _AnyDirective(Directive):
    """Shows what a directive holds, as code or as a quotation."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        name = self.name.lower()
        lines = [line for line in self.content if not _OPTIONS.match(line)]
        if _UNSHOWN.fullmatch(name):
            return []
        if name in _CODE:
            has_argument = bool(self.block_text.partition("\n")[0].partition("::")[2].strip())
            return [nodes.literal_block("", dedent("\n".join(lines[int(has_argument) :])).strip("\n"))]
        quotation = nodes.block_quote()
        if name not in _UNLABELLED:
            quotation += nodes.paragraph("", "", nodes.strong("", _LABELS.get(name, name.capitalize())))
        self.state.nested_parse(StringList(lines, "notes"), self.content_offset, quotation)
        return [quotation]


@cache
def _settings() -> Any:
    settings = frontend.get_default_settings(Parser)
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.report_level = settings.halt_level = 5  # a fault costs only its own markup
    return settings


def rst_to_markdown(text: str, targets: Mapping[str, str], place: NotesPlace) -> str:
    """Convert some text that has no headings. `targets` has the address of each named link in its file."""

    def interpreted(_: str, content: str, role: str, __: int) -> tuple[list[nodes.Node], list[nodes.Node]]:
        return [nodes.raw("", role_text(role, nodes.unescape(content), place))], []

    for name in _DIRECTIVE.findall(text):
        directives.register_directive(name.lower(), _AnyDirective)
    inliner: Any = states.Inliner()
    inliner.interpreted = interpreted  # it answers for every role, whichever extension defined it
    document = utils.new_document("notes", _settings())
    Parser(inliner=inliner).parse(text, document)
    return _Writer(targets, place).blocks(document.children)


class _Writer:
    def __init__(self, targets: Mapping[str, str], place: NotesPlace) -> None:
        self._targets, self._place = targets, place

    def blocks(self, children: Iterable[nodes.Node]) -> str:
        return "\n\n".join(filter(None, map(self._block, children)))

    def _block(self, node: nodes.Node) -> str:
        match node:
            case nodes.comment() | nodes.target() | nodes.substitution_definition() | nodes.transition():
                return ""
            case nodes.system_message():  # it holds the text that could not be parsed, after the complaint
                return self.blocks(node.children[1:])
            case nodes.literal_block() | nodes.doctest_block():
                fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", node.astext()))])
                return f"{fence}\n{node.astext()}\n{fence}"
            case nodes.bullet_list() | nodes.enumerated_list() | nodes.field_list():
                mark = "1. " if isinstance(node, nodes.enumerated_list) else "- "
                items = (indent(self.blocks(item.children), " " * len(mark)) for item in node.children)
                return "\n".join(mark + item.lstrip(" ") for item in items)
            case nodes.row():
                return "- " + "; ".join(" ".join(self._block(cell).split()) for cell in node.children)
            case nodes.block_quote() if not isinstance(next(iter(node.children), None), nodes.bullet_list):
                return indent(self.blocks(node.children), "> ", lambda _: True).replace("> \n", ">\n")
            case nodes.TextElement():
                return self._inline(node).strip()
        return self.blocks(node.children)

    def _inline(self, node: nodes.Node) -> str:
        match node:
            case nodes.Text():
                return escaped(node.astext().replace("\n", " "))
            case nodes.raw():
                return node.astext()
            case nodes.literal():
                return code(node.astext())
        inner = "".join(map(self._inline, node.children))
        match node:
            case nodes.emphasis():
                return f"*{inner}*"
            case nodes.strong():
                return f"**{inner}**"
            case nodes.reference():
                target = node.get("refuri") or self._targets.get(node.get("refname", ""))
                if target and target.removeprefix("mailto:") == node.astext():
                    return node.astext()
                if target:
                    return f"[{inner}]({self._place.address(target)})"
                return inner if "`" in node.rawsource else escaped(node.rawsource)  # as in NCCL_ or from_
        return inner
