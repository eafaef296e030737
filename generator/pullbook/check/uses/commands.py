"""Which command of a shell script a flag is given to, and whether the script first tests for it."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from tree_sitter import Node

from pullbook.stack.shell.syntax import Script, ancestors, descendants, text_of

# What a Dockerfile or a YAML file puts before a command
_LEAD = re.compile(
    r"^[ \t]*(?:RUN|(?:- +)?(?:run|command|cmd|script):(?: +[|>][-+]?$)?|-)(?= |$)", re.MULTILINE
)
# A workflow's ${{ inputs.name }}
_TEMPLATE = re.compile(r"\$\{\{[^\n]*?\}\}")
_COMMANDS = ("command", "test_command", "declaration_command")
_TEXTS = ("string", "raw_string", "heredoc_body")
_PROGRAM = re.compile(r"(?:/\S*/)?([A-Za-z][\w-]*|\[\[?)")
_READS_TEXT = re.compile(r"sed|[gm]?awk|[ef]?grep|rg|test|\[\[?")
_PASSES_ON = re.compile(
    r"(?:python|pypy)\d*|(?:ba|z|k|da)?sh|\w*run|\w*exec|\w*launch\w*|sbatch|salloc|[bq]sub|deepspeed|accelerate"
    r"|ray|uvx?|pipx|poetry|pdm|hatch|pixi|conda|(?:micro)?mamba|docker|podman|singularity|apptainer|enroot"
    r"|kubectl|ssh|sudo|env|time|timeout|nohup|nice|numactl|taskset|stdbuf|xargs|nsys|ncu|gdb|coverage|pytest"
    r"|eval|source|export|local|readonly|declare|typeset|alias|set|read|for|echo|printf|cat"
    r"|ENV|ARG|CMD|ENTRYPOINT"
)


class Command(NamedTuple):
    """One simple command, from its program on."""

    words: Sequence[str]
    is_guarded: bool = False  # it is behind a test for the flag

    @property
    def program(self) -> str:
        """The name of an installed program, or nothing for a variable, a script or a stray argument."""
        found = _PROGRAM.fullmatch(self.words[0]) if self.words else None
        return found[1] if found else ""

    @property
    def reads_text(self) -> bool:
        """Whether it takes a flag as mere text, as `sed` and `grep` do."""
        return bool(_READS_TEXT.fullmatch(self.program))

    @property
    def may_pass_on(self) -> bool:
        """Whether its arguments may be meant for a program that it does not name."""
        return not self.program or bool(_PASSES_ON.fullmatch(self.program))


def commands_with(flag: re.Pattern[str], name: str, script: str) -> Iterator[tuple[int, Command]]:
    """Each line that has a flag, with the command that it is given to. An assignment has no words."""
    whole = _parsed(script)
    for found in re.finditer(flag.pattern.encode(), whole.source):
        node = _node_at(whole, found.start())
        is_guarded = any(_tests_for(name, test, whole) for test in _tests_before(node))
        if _is_misread(node):
            start, end = _line_around(whole.source, found.start())
            line = Script.of(whole.source[start:end].decode(errors="replace"))
            words = _words(_node_at(line, found.start() - start), line)
        else:
            words = _words(node, whole)
        yield whole.line_at(found.start()), Command(words, is_guarded)


@lru_cache(maxsize=8)
def _parsed(script: str) -> Script:
    return Script.of(_TEMPLATE.sub("${TEMPLATE}", _LEAD.sub("", script.replace("\r\n", "\n"))))


def _node_at(script: Script, offset: int) -> Node:
    return script.root.descendant_for_byte_range(offset, offset + 1) or script.root


def _is_misread(node: Node) -> bool:
    """Whether its line is better read alone: the text may be YAML, in which a quote need not close."""
    for holder in ancestors(node):
        if holder.type == "variable_assignment":
            return False
        if holder.is_error or (holder.type in _TEXTS and re.search(r"(?<!\\)\n", text_of(holder))):
            return True
    return False


def _line_around(source: bytes, offset: int) -> tuple[int, int]:
    """The start and end of a line, with those that backslashes join to it."""
    lines = re.finditer(rb"(?:\\\n|.)+", source)
    return next(line.span() for line in lines if line.end() > offset)


def _words(node: Node, script: Script) -> list[str]:
    for holder in ancestors(node):
        if holder.type == "variable_assignment":
            break
        if holder.type == "redirected_statement":  # an argument that follows a redirection
            holder = [holder, *descendants(holder.children[0], _COMMANDS)][-1]
        if holder.type == "command":
            return ["".join(map(text_of, word)) for word in script.words(holder)]
        if holder.type in _COMMANDS:
            return [text_of(child) for child in holder.children]
    return []


def _tests_before(node: Node) -> Iterator[Node]:
    """The conditions of each `if` around a node, and what its `&&` or `||` follows."""
    for holder in ancestors(node):
        if holder.type == "list":
            tests = holder.children[:1]
        elif holder.type in ("if_statement", "elif_clause"):
            tests = list(takewhile(lambda child: child.type != "then", holder.children))
        else:
            continue
        yield from (test for test in tests if test.end_byte <= node.start_byte)


def _tests_for(name: str, test: Node, script: Script) -> bool:
    """Whether it looks for a flag with `grep`, or in any way in the output of `--help`."""
    has_help = "help" in text_of(test).lower()
    commands = (Command(_words(node, script)) for node in descendants(test, _COMMANDS))
    return any(
        name.lstrip("-") in " ".join(command.words)
        and (command.program.endswith("grep") or (has_help and command.reads_text))
        for command in commands
    )
