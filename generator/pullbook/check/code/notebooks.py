"""A Jupyter notebook's code, as one Python file."""

import json
import re

# `!ls`, `%pip install x`, `files = !ls` or `name?`, with any lines that backslashes join to it
_COMMAND = re.compile(
    r"^([ \t]*)((?:[\w, ]+= *)?[!%](?![=\s])(?:.*\\\n)*.*|\?*[\w.]+\?+|\?+[\w.]+)$", re.MULTILINE
)
_TIMED = re.compile(r"^([ \t]*)(%time(?:it)? +)(?!-)", re.MULTILINE)
_OTHER_LANGUAGE = re.compile(r"\s*%%(?!time|capture|prun)")


def notebook_code(text: str) -> tuple[str, list[tuple[int, int]]]:
    """Give the code, with the cell and the line of each of its lines. Raise ValueError if malformed."""
    texts: list[str] = []
    places: list[tuple[int, int]] = []
    try:
        for number, cell in enumerate(json.loads(text)["cells"], 1):
            if cell["cell_type"] == "code":
                texts.append(_as_python(re.sub(r"\r\n?", "\n", "".join(cell["source"]))))
                places += [(number, line) for line in range(1, texts[-1].count("\n") + 2)]
    except (LookupError, TypeError) as error:
        raise ValueError("not a notebook") from error
    return "\n".join(texts), places


def _as_python(cell: str) -> str:
    """A command becomes a string that is run, so that its flags are still found, on the same lines."""
    if _OTHER_LANGUAGE.match(cell):
        return _run(cell)
    timed = _TIMED.sub(lambda found: found[1] + "0;".ljust(len(found[2])), cell)
    return _COMMAND.sub(lambda found: found[1] + _run(found[2]), timed)


def _run(command: str) -> str:
    return "run(" + "\n".join(repr(f"{line}\n") for line in command.split("\n")) + ")"
