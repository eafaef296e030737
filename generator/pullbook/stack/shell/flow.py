"""Follows a script's functions, branches and loops, and tells a `Host` of each command that may run."""

import re
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple, Protocol

from tree_sitter import Node

from pullbook.stack.shell.syntax import Script, redirects, text_of
from pullbook.stack.shell.values import BREAK, UNKNOWN, ShellState

# These only print their arguments, or run them on another machine.
ELSEWHERE = ("echo", "printf", ":", "grep", "docker", "podman", "ssh", "kubectl", "singularity", "apptainer")

_MOST_STATEMENTS = 100_000
_DEEPEST_CALL = 10
_SEQUENCES = (
    "program", "compound_statement", "do_group", "redirected_statement", "negated_command",
    "variable_assignments", "ERROR",
)  # fmt: skip
_SHELL = re.compile(r"(?:\S*/)?(?:ba|z|k|da|a)?sh")
_TEST = re.compile(r"[\[!]|(?:test|grep|which|type|command|hash)\b|\(\(")


class Word(NamedTuple):
    """An argument, or the text of a here-document, with the place where it starts."""

    text: str
    file: str
    line: int


class Invocation(NamedTuple):
    """One command that may run."""

    words: Sequence[Word]
    shell: ShellState
    conditions: tuple[str, ...]  # a key for each branch that it is in, outermost first
    stdin: Word | None


class ScriptFile(NamedTuple):
    """The text of a script that another one runs."""

    text: Word
    path: str  # what `$0` is there


class Host(Protocol):
    """The machine that a script runs on."""

    def run(self, invocation: Invocation) -> None:
        """Take note of a program's work."""

    def write(self, path: str, content: Word | None) -> None:
        """Take note of a file that the script writes. None is text that only running it would give."""

    def script_at(self, path: str) -> ScriptFile | None:
        """A script that can be read."""

    def give_up(self, place: Word, cause: str) -> None:
        """Take note of a part that cannot be followed."""

    def reject(self, place: Word) -> None:
        """Take note of a part that is not valid shell."""


class _Frame(NamedTuple):
    script: Script
    file: str


class Flow:
    """One shell process, from its start to its end."""

    def __init__(self, host: Host, shell: ShellState) -> None:
        self._host, self._shell = host, shell
        self._functions: dict[str, tuple[_Frame, Node]] = {}
        self._frames: list[_Frame] = []
        self._conditions: tuple[str, ...] = ()
        self._locals: set[str] = set()
        self._left_by = ""  # `exit`, `return` or `break`, until what it leaves has ended
        self._statements = 0

    def follow(self, script: Script, file: str) -> None:
        """Follow a script that is written in a file."""
        if any(frame.script.source == script.source for frame in self._frames):
            return  # it starts itself again, as in `exec bash "$0"`, and every branch is followed anyway
        if error := script.first_error():
            self._host.reject(Word("", file, script.line_at(error.start_byte)))
        self._enter(_Frame(script, file), script.root)

    def command(self, words: Sequence[Word], stdin: Word | None = None) -> None:
        """Follow one command whose words are known."""
        shell = self._shell
        match [word.text for word in words]:
            case [name, *arguments] if name in self._functions:
                self._call(*self._functions[name], arguments)
            case ["cd" | "pushd" as name, *arguments]:
                shell.pushed += (shell.folder,) if name == "pushd" else ()
                shell.enter(arguments[-1] if arguments else "/$HOME")
            case ["popd", *_] if shell.pushed:
                shell.folder, shell.pushed = shell.pushed[-1], shell.pushed[:-1]
            case ["exit" | "return" | "break" | "continue" as name, *status]:
                self._left_by = "failure" if name == "exit" and status not in ([], ["0"]) else name
            case ["shift"]:
                shell.set_arguments(shell.variables.get("@", "").split(BREAK)[1:])
            case ["set", "--", *arguments]:
                shell.set_arguments(arguments)
            case ["read" | "mapfile" | "readarray" | "getopts", *names] | ["printf", "-v", *names]:
                shell.variables |= dict.fromkeys(names, UNKNOWN)
            case ["eval", *arguments] if arguments:
                self._follow_text(words[1]._replace(text=" ".join(arguments)))
            case ["source" | ".", path, *_] if found := self._host.script_at(shell.path(path)):
                outer = shell.variables.get("BASH_SOURCE", UNKNOWN)
                shell.variables["BASH_SOURCE"] = found.path
                self._follow_text(found.text)
                self._shell.variables["BASH_SOURCE"] = outer
            case [_, *_] if not self._start_shell(words, stdin):
                self._host.run(Invocation(words, shell, self._conditions, stdin))

    def _start_shell(self, words: Sequence[Word], stdin: Word | None) -> bool:
        """Follow `bash -c TEXT`, `bash FILE`, `bash <<END` or `./FILE`, and say whether it is one."""
        start = next((index for index, word in enumerate(words) if _SHELL.fullmatch(word.text)), None)
        if start is not None and words[0].text not in ELSEWHERE:
            options, words = _shell_options(words[start + 1 :])
            if "c" in options and words:
                return self._in_child(ScriptFile(words[0], UNKNOWN), words[2:])
            if stdin and (not words or "s" in options):
                return self._in_child(ScriptFile(stdin, UNKNOWN), words)
        elif not words[0].text.endswith(".sh"):
            return False
        found = self._host.script_at(self._shell.path(words[0].text)) if words else None
        return bool(found and self._in_child(found, words[1:]))

    def _in_child(self, script: ScriptFile, arguments: Sequence[Word]) -> bool:
        outer = self._shell, self._functions, self._conditions
        self._shell, self._functions = self._shell.child(), {}
        self._shell.set_arguments([word.text for word in arguments])
        self._shell.variables |= dict.fromkeys(("0", "BASH_SOURCE"), script.path)
        self._follow_text(script.text)
        (self._shell, self._functions, self._conditions), self._left_by = outer, ""
        return True

    def _follow_text(self, text: Word) -> None:
        self.follow(Script.of(text.text, text.line), text.file)

    def _call(self, frame: _Frame, body: Node, arguments: Sequence[str]) -> None:
        before, outer, conditions = dict(self._shell.variables), self._locals, self._conditions
        self._locals = {"@", "*", *map(str, range(1, 10))}
        self._shell.set_arguments(arguments)
        self._enter(frame, body)
        kept = {name: value for name, value in self._shell.variables.items() if name not in self._locals}
        self._shell.variables = kept | {name: before[name] for name in self._locals & before.keys()}
        self._locals, self._conditions = outer, conditions

    def _enter(self, frame: _Frame, node: Node) -> None:
        if len(self._frames) > _DEEPEST_CALL or self._statements > _MOST_STATEMENTS:
            place = Word("", frame.file, frame.script.line_at(node.start_byte))
            self._host.give_up(place, "has too many calls to follow")
            return
        self._frames.append(frame)
        self._statement(node)
        self._frames.pop()
        self._left_by = "" if self._left_by == "return" else self._left_by

    def _all(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            if not self._left_by:
                self._statement(node)

    def _statement(self, node: Node) -> None:  # noqa: C901 (a case for each kind of syntax)
        self._statements += 1
        match node.type:
            case "command":
                self._simple_command(node)
            case "variable_assignment":
                self._shell.assign(node)
            case "declaration_command":
                self._declare(node)
            case "unset_command":
                for name in map(text_of, node.named_children):
                    self._shell.variables.pop(name, None)
            case "function_definition":
                body = node.child_by_field_name("body") or node.children[-1]
                self._functions[text_of(node.child_by_field_name("name"))] = self._frames[-1], body
            case "list":
                self._list(node)
            case "if_statement":
                self._if(node.children)
            case "case_statement":
                items = [item.named_children for item in node.named_children if item.type == "case_item"]
                has_default = any(text_of(item[0]) == "*" for item in items)
                self._one_of(items if has_default else [*items, []])
            case "for_statement":
                self._for(node)
            case "while_statement" | "c_style_for_statement":
                self._one_of([node.named_children, []])
            case "subshell" | "pipeline":
                outer = self._shell.copy(), self._conditions
                self._all(node.named_children)
                (self._shell, self._conditions), self._left_by = outer, ""
            case "heredoc_redirect":  # the grammar puts the rest of its line inside it
                self._all(child for child in node.named_children if not child.type.startswith("heredoc"))
            case kind if kind in _SEQUENCES:
                self._all(node.named_children)

    def _simple_command(self, node: Node) -> None:
        script, file = self._frames[-1]
        words = [
            Word(text, file, script.line_at(word[0].start_byte))
            for word in script.words(node)
            for text in self._shell.fields(word)
        ]
        stdin = self._redirect(node, words)
        # `NAME=1 program` sets a variable for that program alone.
        before = dict(self._shell.variables)
        names = {self._shell.assign(child) for child in node.children if child.type == "variable_assignment"}
        self._shell.exported |= names
        self.command(words, stdin)
        for name in names:
            self._shell.variables.pop(name, None)
        self._shell.variables |= {name: before[name] for name in names & before.keys()}

    def _redirect(self, command: Node, words: Sequence[Word]) -> Word | None:
        """Note the files that a command writes, and return the here-document that it is given."""
        found = list(redirects(command))
        stdin = next((self._here_document(node) for node in found if node.type == "heredoc_redirect"), None)
        if not stdin and (pipe := command.parent) and pipe.parent and pipe.parent.type == "heredoc_redirect":
            stdin = self._here_document(pipe.parent) if text_of(pipe.parent.prev_sibling) == "cat" else None
        is_copied = [word.text for word in words] == ["cat"] and not self._conditions
        for node in found:
            signs, target = {child.type for child in node.children}, node.child_by_field_name("destination")
            if target and signs & {">", ">>", "&>"}:
                content = stdin if is_copied and ">" in signs else None
                self._host.write(self._shell.path(self._shell.value(target)), content)
        return stdin

    def _here_document(self, redirect: Node) -> Word | None:
        parts = {child.type: child for child in redirect.children}
        if not (body := parts.get("heredoc_body")):
            return None
        is_quoted = re.search(r"""["'\\]""", text_of(parts.get("heredoc_start")))
        script, file = self._frames[-1]
        text = text_of(body) if is_quoted else self._shell.interpolated(body)
        return Word(text, file, script.line_at(body.start_byte))

    def _declare(self, node: Node) -> None:
        assigned = {
            self._shell.assign(child) for child in node.children if child.type == "variable_assignment"
        }
        names = assigned | {text_of(child) for child in node.children if child.type == "variable_name"}
        if node.children[0].type == "export":
            self._shell.exported |= names
        elif node.children[0].type != "readonly":
            self._locals |= names

    def _list(self, node: Node) -> None:
        """What follows `&&` is taken to run, unless a test comes before it."""
        rest: list[tuple[str, Node]] = []
        while node.type == "list":  # without recursion, since a RUN may chain hundreds of commands
            rest.append(("||" if any(c.type == "||" for c in node.children) else "&&", node.children[-1]))
            node = node.children[0]
        self._chain([("&&", node), *reversed(rest)])

    def _chain(self, links: Sequence[tuple[str, Node]]) -> None:
        for index, (operator, node) in enumerate(links):
            if operator == "||":
                self._one_of([[node], []])
            elif _TEST.match(text_of(node)):
                end = next((i for i in range(index, len(links)) if links[i][0] == "||"), len(links))
                self._one_of([[each for _, each in links[index:end]], []])
                return self._chain(links[end:])
            else:
                self._all([node])
        return None

    def _if(self, children: Sequence[Node]) -> None:
        then = next((index for index, child in enumerate(children) if child.type == "then"), 0)
        self._all(children[:then])
        clauses = [child for child in children if child.type in ("elif_clause", "else_clause")]
        branches = [children[then:], *(clause.children for clause in clauses)]
        self._one_of(branches if clauses and clauses[-1].type == "else_clause" else [*branches, []])

    def _for(self, node: Node) -> None:
        name, body = text_of(node.child_by_field_name("variable")), node.children_by_field_name("body")
        values = [
            part for value in node.children_by_field_name("value") for part in self._shell.fields([value])
        ]
        for value in values or [UNKNOWN]:
            self._shell.variables[name] = value
            if self._statements > _MOST_STATEMENTS:
                return self._enter(self._frames[-1], node)
            if "$" in value:
                self._one_of([body, []])
            else:
                self._all(body)
            self._left_by = "" if self._left_by == "continue" else self._left_by
        self._left_by = "" if self._left_by == "break" else self._left_by
        return None

    def _one_of(self, branches: Sequence[Sequence[Node]]) -> None:
        """Follow each branch from the same start, and keep what all of them agree on."""
        start, outer, ends = self._shell, self._conditions, []
        key = f"{self._frames[-1].file} {self._frames[0].script.line_at(0)} {self._statements}"
        may_leave = False
        for index, branch in enumerate(branches):
            if not self._left_by:
                self._shell, self._conditions = start.copy(), (*outer, f"{key} {index}")
                self._all(branch)
                ends += [] if self._left_by in ("exit", "failure") else [self._shell]
                may_leave |= self._left_by not in ("", "failure")
                self._left_by = ""
        self._shell = reduce(ShellState.either, ends) if ends else start
        self._conditions = (*outer, f"{key} rest") if may_leave else outer


def _shell_options(words: Sequence[Word]) -> tuple[str, Sequence[Word]]:
    """The letters of a shell's options, and the words after them."""
    letters = ""
    while words and words[0].text.startswith(("-", "+")):
        option = "" if words[0].text.startswith("--") else words[0].text
        letters, words = letters + option, words[2 if option.endswith("o") else 1 :]
    return letters, words
