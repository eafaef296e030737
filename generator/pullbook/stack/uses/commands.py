"""Which command of a shell script a flag is given to, and whether the script first tests for it."""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, takewhile
from typing import NamedTuple

# A quote that is left open ends with its line, since the text may be YAML.
_TOKEN = re.compile(
    r"""\\\r?\n | (?:&&|\|\|?)\s* | \d?[<>]+&? | (?P<end>[\n;&()`])
      | (?P<word>\w+\+?=\([^)]*\)?
          | (?:"(?:\\\r?\n|\\.|[^"\\\n])*"? | '[^'\n]*'? | \\\S | [^\s;&|()<>`"'\\])+)""",
    re.VERBOSE,
)
_BEFORE_PROGRAM = re.compile(
    r"(?s)if|then|elif|else|fi|while|until|do|RUN|[-{!]|(?:run|command|cmd|script):|\w+\+?=.*"
)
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
    tests: list[bool] = []  # for each open `if`: whether it tests for the flag
    is_condition = is_tested = has_help = False
    for tokens, end in _simple_commands(script):
        words = [token[0] for token in tokens]
        opening = list(takewhile(_BEFORE_PROGRAM.fullmatch, words))
        for word in opening:
            is_condition = word in ("if", "elif") or (is_condition and word != "then")
            tests = [*tests, False] if word == "if" else tests[:-1] if word == "fi" else tests
        command = Command(list(dropwhile(_BEFORE_PROGRAM.fullmatch, words)), is_tested or any(tests))
        for index, token in enumerate(tokens):
            for found in flag.finditer(token[0]):
                line = script.count("\n", 0, token.start() + found.start()) + 1
                yield line, command._replace(words=()) if index < len(opening) else command
        text = " ".join(words)
        has_help = has_help or "help" in text.lower()
        if name.lstrip("-") in text and (
            command.program.endswith("grep") or (has_help and command.reads_text)
        ):
            is_tested = True
            if is_condition and tests:
                tests[-1] = True
        if end in ("\n", ";"):
            is_tested = has_help = False


def _simple_commands(script: str) -> Iterator[tuple[list[re.Match[str]], str]]:
    words: list[re.Match[str]] = []
    for token in _TOKEN.finditer(f"{script}\n\n"):
        if token["word"]:
            words.append(token)
        elif token["end"] or token[0][0] in "&|":
            yield words, token[0]
            words = []
