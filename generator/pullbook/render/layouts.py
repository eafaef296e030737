"""How a report looks in a terminal and as Markdown. Each report is written once, in these terms."""

from collections.abc import Iterable, Sequence

from pullbook.assemble.answer import EntryAnswer
from pullbook.assemble.timeline import ChangeMention, Part, Step
from pullbook.model import Record
from pullbook.render.changelog_file import inner_items, plain
from pullbook.render.terminal import Fact, advice_lines, columns, fact_lines
from pullbook.views import wording
from pullbook.views.changes import ChangeLine
from pullbook.views.parts import Inline, as_text, joined, linked, with_code


class ReportLayout:
    """Plain text, for a terminal."""

    title = ""  # its command has just said what the report is
    heading = "\n{}"

    def inline(self, part: Inline) -> str:
        return as_text(part)

    def opening(self, facts: Record, answer: EntryAnswer) -> Iterable[str]:
        return filter(None, (wording.headline(facts), answer.text, answer.caveat and f"({answer.caveat})"))

    def facts(self, facts: Iterable[Fact]) -> Iterable[str]:
        return fact_lines(facts)

    def table(self, rows: Sequence[Sequence[str]]) -> Iterable[str]:
        return columns(rows)

    def note(self, markdown: str) -> list[str]:
        return [f"  {line}" for line in markdown.splitlines()]

    def item(self, text: Inline, detail: str | None = None) -> str:
        return f"  {as_text(text)}" + (f"\n    {detail}" if detail else "")

    def change(self, line: ChangeLine) -> str:
        return "\n".join([self.item(line.said), *advice_lines(line.advice, 4)])

    def step(self, step: Step) -> str:
        indent = "  " * step.depth
        evidence = f"\n  {'':11}  {indent}({step.evidence})" if step.evidence else ""
        return f"  {wording.day(step.at) if step.at else '':>11}  {indent}{step.text}{evidence}"

    def section(self, heading: str, lines: Sequence[str]) -> list[str]:
        """Put a heading above some lines, if there are any."""
        return [self.heading.format(heading), *lines] if lines else []


class MarkdownLayout(ReportLayout):
    """A document whose links lead to the repository's host."""

    title = "# {}"
    heading = "\n## {}\n"

    def inline(self, part: Inline) -> str:
        return plain(part)

    def opening(self, facts: Record, answer: EntryAnswer) -> Iterable[str]:
        name = linked(wording.reference(facts), facts.url)
        yield f"# {plain(name)} {plain(with_code(wording.title(facts)))}"
        yield f"\n**{plain(_sentence(answer.landing))}** {plain(_sentence(answer.release))}"
        if answer.caveat:
            yield f"\n{plain(answer.caveat)}"

    def facts(self, facts: Iterable[Fact]) -> Iterable[str]:
        return (self.item(name, value) for name, value in facts if value)

    def table(self, rows: Sequence[Sequence[str]]) -> Iterable[str]:
        head, *body = ([plain(cell).replace("|", "&#124;") for cell in row] for row in rows)
        return ["", *(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *body))]

    def note(self, markdown: str) -> list[str]:
        return [markdown.strip()] if markdown else []

    def item(self, text: Inline, detail: str | None = None) -> str:
        return f"- {plain(joined(': ', text, detail))}"

    def change(self, line: ChangeLine) -> str:
        return f"{self.item(line.said)}\n{inner_items(line.advice)}".rstrip()

    def step(self, step: Step) -> str:
        sentence = joined(": ", step.at and wording.day(step.at), _sentence(step.parts))
        return "    " * step.depth + self.item(joined(" ", sentence, step.evidence and f"({step.evidence})"))


LAYOUTS = {"text": ReportLayout(), "markdown": MarkdownLayout()}  # by the value of `--format`


def _sentence(parts: Iterable[Part]) -> Inline:
    return joined("", *(linked(p.label, p.url) if isinstance(p, ChangeMention) else str(p) for p in parts))
