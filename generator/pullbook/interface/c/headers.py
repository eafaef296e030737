"""What a C header declares. Nothing is preprocessed."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import tree_sitter_c
from tree_sitter import Language, Node, Parser

from pullbook.interface.c.text import blanked

INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*[<"]([^>"\n]+)', re.M)

_C = Language(tree_sitter_c.language())
_TOKEN = re.compile(
    r"""\s*+ ( [A-Za-z_]\w* | /\*.*?(?:\*/|\Z) | //[^\n]* | \#(?:\\\n|/\*.*?\*/|"[^"\n]*"|//[^\n]*|[^\n])*+
    | "(?:\\.|[^"\\\n])*+" | '(?:\\.|[^'\\\n])*+' | \d[\w.]* | \.\.\. | [^\s\\] | \\ | \Z)""",
    re.S | re.X | re.A,
)
# The patterns below read tokens that are each followed by one space.
_GROUP = r"\( (?:[^()]++|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))*+\) "
_ATTRIBUTE = re.compile(
    rf"\b(?:__attribute(?:__)?|__declspec|_*asm_*|_Pragma|_?[Aa]lignas) {_GROUP}|\[ \[ .*?\] \] |\"\" "
    r"|\b(?:extern|static|_*inline_*|_*restrict_*|__extension__|_Noreturn|noexcept) "
)
# LIB_API, __wur, PyAPI_FUNC. It is atomic, or each macro in a row would double the time to fail.
_MACRO = r"(?>(?:[A-Z_][A-Z\d_]+|__\w+|[A-Z]\w*?_[A-Z]{3,})\b)"
_CALL = re.compile(rf"\b(\w+) (?!\( \*)({_GROUP})")
_CPP_PROTOTYPE = re.compile(rf"(?<![^ ])((?:[\w*&:<>]+ ){{1,20}})(\w+) ({_GROUP})$")
_WRAPPER = re.compile(
    rf"(?:(?:{_MACRO} |extern |static )*{_MACRO}|\w+) ({_GROUP})(?:{_MACRO} (?:{_GROUP})?)*"
)
_WRAPPED = re.compile(  # a function, or what can only be a declaration
    rf"(?:{_MACRO} {_GROUP}|\w+ )(?:[\w*]+ )*(?!sizeof )\w+ (?!\( \d){_GROUP}(?:\w+ (?:{_GROUP})?)*"
    r"|(?:extern|typedef) \w+ .+"
)
# `OF((int size))`, from before C had prototypes. An attribute such as `ALIGNED((8))` has no types in it.
_PARAMETERS = re.compile(
    rf"\b(?:(?:OF|_*P|\w*(?:ARGS?|PARAMS|PROTO)_*) |{_MACRO} (?=\( \( (?:void |[A-Za-z_]\w* [A-Za-z_*])))"
    rf"\( ({_GROUP})\) "
)
_BUILT_IN = frozenset({"void", "char", "short", "int", "long", "float", "double", "signed", "unsigned"})
_QUALIFIERS = frozenset({"const", "volatile", "typedef", "struct", "union", "enum"})
_DEFINE = re.compile(r"^[ \t]*#[ \t]*(?:cmake)?define(?:01)?[ \t]+(\w+)(.*)", re.M)
_GUARD = re.compile(r"_(?:H|HPP|INCLUDED)_*$")
_TYPE = re.compile(r"\b(?!(?:const|volatile|typedef|struct|union|enum)\b)\w+")  # the first such word
_DEEPEST_STRUCT = 8

Kind = Literal["macro", "enumerator", "type", "tag", "object"]


class CParameter(NamedTuple):
    """One parameter. An unnamed one has no name, and a variadic tail has the type `...`."""

    name: str | None
    type: str
    optional: bool = False  # it has a C++ default


class CFunction(NamedTuple):
    """A prototype or an inline function. Types are spelt alike whatever the layout: `const char *`."""

    name: str
    parameters: tuple[CParameter, ...]
    deprecated: bool  # by an attribute, a macro, or `@deprecated` in the comment before it


class Struct(NamedTuple):
    """A struct or a union. The members of one inside it that has no name are its own."""

    name: str  # its `typedef`, else its tag, else `outer.field` for the field that it is the type of
    fields: dict[str, str]  # the name of each one's type
    is_whole: bool  # every member was understood, and none comes from a macro


class Header(NamedTuple):
    """What a header declares, on every branch of its `#if`s. C++ classes and namespaces are not read."""

    functions: dict[str, tuple[CFunction, ...]]  # by name; two branches may declare one differently
    kinds: dict[str, Kind]  # the other names that it offers, so no include guard or macro without a value
    structs: dict[str, Struct]  # under each of their names
    aliases: dict[str, str]  # what a `typedef`, or a macro of one word, stands for
    names: frozenset[str]  # macros, types, variables, enumerators, and every word of what was not understood
    tags: frozenset[str]  # all that it mentions, be they defined or not
    includes: tuple[str, ...]  # as written, such as `infiniband/verbs.h`
    unparsed: tuple[int, ...]  # the line of each declaration that failed; with any, a removal is not certain


def parse_header(source: bytes) -> Header:
    """Read a C header. Each declaration is parsed alone, so one that fails takes no other with it."""
    text = blanked(whole := source.decode("utf-8-sig", errors="replace").replace("\r", ""))
    macros = [(name, value.strip()) for name, value in _DEFINE.findall(text)]
    undefined = set(re.findall(r"#[ \t]*undef[ \t]+(\w+)(?!\w|\s*#[ \t]*(?:endif\s*#[ \t]*)?define)", text))
    names = {name for name, _ in macros}
    header = Header(
        {},
        {name: "macro" for name, value in macros if value and not (name in undefined or _GUARD.search(name))},
        {},
        {name: value for name, value in macros if value.isidentifier()},
        frozenset(),
        frozenset(re.findall(r"\b(?:struct|union|enum|class)\s+(\w+)", text)),
        tuple(INCLUDE.findall(text)),
        (),
    )
    unparsed = []
    for start, written, marked, body in _declarations(whole, names):
        declared, others, is_understood = _declaration(written, marked)
        for function in declared:
            if function not in (known := header.functions.get(function.name, ())):
                header.functions[function.name] = (*known, function)
        names.update(others)
        if not is_understood:
            unparsed.append(text.count("\n", 0, start) + 1)
        elif code := _undecorated(written).strip():
            is_type = "typedef" in code.split()
            header.kinds.update(dict.fromkeys(() if declared else others, "type" if is_type else "object"))
            if is_type and (target := _TYPE.search(code)):
                header.aliases.update(dict.fromkeys(others, target[0]))
            if body is not None:
                own = re.search(r"\} (\w+)", code) if is_type else None
                _add_type(header, names, code, body, own and own[1], 0)
    return header._replace(names=frozenset(names), unparsed=tuple(unparsed))


def _add_type(header: Header, names: set[str], code: str, body: str, name: str | None, depth: int) -> Struct:
    """Note a struct, a union or an enum, with all that is defined inside it."""
    tagged = re.search(r"(struct|union|enum) (\w+) \{", code)
    if tag := tagged and tagged[2]:
        header.kinds.setdefault(tag, "tag")
    name = name or tag or ""
    if "enum" in code.partition("{")[0].split():
        members = re.findall(
            r"(?:^|, )([A-Za-z_]\w*)(?= [,=A-Z_]|$)", re.sub(_GROUP, "() ", f"{body} ").strip()
        )
        header.kinds.update(dict.fromkeys(members, "enumerator"))
        return Struct(name, {}, True)
    fields, is_whole = dict[str, str](), depth < _DEEPEST_STRUCT
    for _, written, _, inner in _declarations(body, names) if is_whole else ():
        written = re.sub(r"(?<!: ): \w+ ", "", written)  # a width in bits
        member = _undecorated(written).strip()
        methods, own, is_understood = _declaration(written, False)
        # A macro at the start may stand for more members.
        is_whole &= (
            is_understood and not methods and member.split()[:1] == _ATTRIBUTE.sub("", written).split()[:1]
        )
        kind = found[0] if (found := _TYPE.search(member)) else ""
        if inner is not None:
            is_tagged = not re.search(r"(?:struct|union|enum) \{", member)
            inside = None if is_tagged else ".".join([name, *own[:1]])
            nested = _add_type(header, names, member, inner, inside, depth + 1)
            kind = nested.name
            if not own and not is_tagged:
                fields |= nested.fields
                is_whole &= nested.is_whole
        fields |= dict.fromkeys(own if member and is_understood else (), kind)
    struct = Struct(name, fields, is_whole)
    for each in filter(None, (name, tag) if name[:1] != "." else ()):
        known = header.structs.get(each, struct)  # from another branch of an `#if`
        header.structs[each] = Struct(name, known.fields | fields, known.is_whole and is_whole)
    return struct


@lru_cache(maxsize=30_000)  # versions of a header share nearly all of these
def _declaration(written: str, marked: bool) -> tuple[Sequence[CFunction], Sequence[str], bool]:
    """The functions and the other names in one declaration, and whether it was understood."""
    code = _undecorated(written)
    if not code.strip():
        return (), re.findall(r"\w+", written), True  # a lone macro may declare its arguments
    root = Parser(_C).parse(f"{code};".encode()).root_node
    deprecated = marked or written.lower().count("deprecated") > code.lower().count("deprecated")
    declaration = root.children[0]
    if root.has_error or declaration.type == "expression_statement":
        prototype = _CPP_PROTOTYPE.search(code)
        functions = [_cpp_function(prototype, deprecated)] if prototype else []
        is_whole = prototype is not None and not prototype.start()
        return functions, () if is_whole else re.findall(r"\w+", written), is_whole
    functions, names = [], []
    for declarator in declaration.children_by_field_name("declarator"):
        name = _declared(declarator)
        if name and declaration.type == "declaration" and (call := _function_around(name)):
            functions.append(function := _function(call, name, deprecated))
            if re.fullmatch(_MACRO, function.name):  # after another macro, one may declare its arguments
                names += [p.type for p in function.parameters if not p.name]
        elif name:
            names.append(_spelt(name.text))
    return functions, names, True


def _tokens(text: str, names: set[str]) -> Iterator[tuple[int, str]]:
    """Tokens and comments, without `#if 0`, or the later branches of an `#if` that splits a declaration."""
    branches: list[str] = []  # for each open #if: "whole", "dead" (until #else) or "skipped"
    depth, between = 0, True
    for match in _TOKEN.finditer(text):
        if (token := match[1]) in "\\":  # the end of the text, or of a line that goes on
            continue
        if token[0] != "#":
            if "skipped" in branches:
                names.update([token] if token.isidentifier() else [])
            elif "dead" not in branches:
                yield match.start(1), '""' if token[0] in "\"'" else token
                if token[:2] not in ("/*", "//"):
                    depth = max(0, depth + (token == "(") - (token == ")"))
                    between = not depth and token not in (")", "{", ",")
        elif re.match(r"#\s*if", token):
            branches.append("dead" if re.match(r"#\s*if\s+0\s*(/|$)", token) else "whole")
        elif branches and re.match(r"#\s*el", token):
            branches[-1] = (
                "whole" if branches[-1] == "dead" or (between and branches[-1] == "whole") else "skipped"
            )
        elif branches and re.match(r"#\s*endif", token):
            branches.pop()


def _declarations(text: str, names: set[str]) -> Iterator[tuple[int, str, bool, str | None]]:
    """Each declaration: where it starts, its tokens, whether a comment deprecates it, and a type's body."""
    tokens, start, marked = _tokens(text, names), 0, False
    words: list[str] = []
    members = None
    for position, token in tokens:
        if token[:2] in ("/*", "//"):
            continues = marked and token[:2] == "//"
            marked = marked if words else continues or bool(re.search(r"[@\\]deprecated\b", token))
            continue
        start = start if words else position
        if token not in ("{", "}", ";"):
            words.append(token)
            continue
        written = " ".join([*words, ""])
        if token == "{" and words[-2:] != ["extern", '""']:
            body = _body(tokens)
            if body is None:
                yield start, "{ " + " ".join(re.findall(r"\w+", text[start:])) + " ", False, None
            elif re.search(rf"\) (?:{_MACRO} |const )*$", _ATTRIBUTE.sub("", written)):
                token = ";"  # a function's body ends it
            elif not {"namespace", "class", "template"} & set(words):
                names.update(re.findall(r"(?:^|, )(\w+)", body) if "enum" in words else ())
                members = body if words[-1:] != ["="] else members
                words += ["{", "}"] if words[-1:] != ["="] else ["0"]
                continue
        if token == ";" and words and not {"template", "using", "namespace", "class"} & set(words[:1]):
            yield start, written, marked, members
        else:
            names.update(re.findall(r"(\w+) \(", written))  # a C++ template can stand in for a function
        words, marked, members = [], False, None
    if words:
        yield start, " ".join([*words, ""]), False, members


def _body(tokens: Iterator[tuple[int, str]]) -> str | None:
    """Take the tokens up to a closing brace. None if there is none."""
    depth = 1
    words: list[str] = []
    for _, token in tokens:
        depth += (token == "{") - (token == "}")
        if not depth:
            return " ".join(words)
        if token[0] != "/":
            words.append(token)
    return None


@lru_cache(maxsize=30_000)
def _undecorated(code: str) -> str:
    """A declaration without its attributes, and the macros that stand for attributes."""
    code = _ATTRIBUTE.sub("", _unwrapped(code))
    if re.fullmatch(rf"(?:{_MACRO} (?:{_GROUP})?)*+", code) and not re.search(rf"\b{_MACRO} \w+ \(", code):
        return ""
    if re.fullmatch(rf"\w+ {_GROUP}", code):
        return ""
    code = re.sub(rf"^(?:{_MACRO} (?:{_GROUP})?)+(?=(?:typedef|struct|union|enum|template) )", "", code)
    calls = [call for call in _CALL.finditer(code) if call.start()]
    real = next((call for call in calls if not re.fullmatch(_MACRO, call[1])), None)
    real = real or next((call for call in calls if "{" not in code), None)
    if real and not re.search(r"[{=]", code):
        before = code[: real.start()]
        if not (bare := _CALL.sub("", before)).strip():  # API(int) name(void)
            bare = _CALL.sub(lambda call: call[2][2:-2], before)
        code = bare + real[0] + re.sub(rf"^(?:\w+ (?:{_GROUP})?)+$", "", code[real.end() :])
    code = re.sub(rf"(?<=\}} )(?:{_MACRO} (?:{_GROUP})?)+(?=\w)|(?<=[}}\]] ){_MACRO} {_GROUP}", "", code)
    code = re.sub(rf"(\}} \w+ )(?:{_MACRO} (?:{_GROUP})?)+$", r"\1", code)
    return re.sub(
        r"(?<![^ ])(?:\w+ |\* )+(?=(\( [^*])?)",
        lambda run: _type_and_name(run[0].split(), bool(run[1])),
        code,
    )


def _unwrapped(code: str) -> str:
    """The declaration in `DEPRECATED(int f(void), "why")`, or in `int f OF((void))`."""
    code = _PARAMETERS.sub(r"\1", code) if "( ( " in code else code
    wrapper = _WRAPPER.fullmatch(code)
    arguments = re.findall(rf"(?:{_GROUP}|[^,])+", wrapper[1][2:-2]) if wrapper else ()
    # Beside the declaration there may be only messages, versions and names.
    found = [each.lstrip() for each in arguments if len(each.replace('""', "").split()) > 1]
    return inner if len(found) == 1 and _WRAPPED.fullmatch(inner := _unwrapped(found[0])) else code


def _type_and_name(words: list[str], is_called: bool) -> str:
    """Drop the words that are too many for one type and one name, the likeliest macros first."""
    free = [i for i, word in enumerate(words) if word not in _BUILT_IN | _QUALIFIERS and word != "*"]
    extra = len(free) + (not _BUILT_IN.isdisjoint(words)) - 2

    def likely_kept(index: int) -> tuple[bool, bool, bool]:
        word = words[index]
        return not re.fullmatch(_MACRO, word), index == free[-1] and word[:2] != "__", word.endswith("_t")

    dropped = set(sorted(free[:-1] if is_called else free, key=likely_kept)[: max(0, extra)])
    return "".join(f"{word} " for index, word in enumerate(words) if index not in dropped)


def _declared(node: Node | None) -> Node | None:
    while node and node.type.endswith("_declarator"):
        wrapped = "parenthesized" in node.type and node.named_children
        node = wrapped[-1] if wrapped else node.child_by_field_name("declarator")
    return node


def _function_around(name: Node) -> Node | None:
    node = name.parent
    while node and node.type == "parenthesized_declarator":
        node = node.parent
    return node if node and node.type == "function_declarator" else None


def _function(call: Node, name: Node, deprecated: bool) -> CFunction:
    listed = call.child_by_field_name("parameters")
    parameters = []
    for node in listed.named_children if listed else ():
        own = _declared(node.child_by_field_name("declarator"))
        parameters.append(CParameter(own and _spelt(own.text), _spelt(_without(node, own))))
    taken = tuple(p for p in parameters if p != CParameter(None, "void"))
    return CFunction(_spelt(name.text), taken, deprecated)


def _cpp_function(prototype: re.Match[str], deprecated: bool) -> CFunction:
    """A prototype with references, templates or defaults, which C's grammar lacks."""
    parameters = []
    for written in re.findall(rf"(?:{_GROUP}|<[^<>]*>|\{{[^{{}}]*\}}|[^,])+", prototype[3][2:-2]):
        declared, has_default, _ = written.strip().partition(" = ")
        kind, _, name = declared.rpartition(" ")
        named = (
            name.isidentifier() and name not in _BUILT_IN and kind not in ("", "const") and kind[-1] != ":"
        )
        spelt = _spelt((kind if named else declared).replace(" : : ", "::").encode())
        parameters.append(CParameter(name if named else None, spelt, bool(has_default)))
    listed = tuple(parameter for parameter in parameters if parameter.type != "void")
    return CFunction(prototype[2], listed, deprecated)


def _without(node: Node, part: Node | None) -> bytes:
    text = node.text or b""
    return (
        text[: part.start_byte - node.start_byte] + text[part.end_byte - node.start_byte :] if part else text
    )


def _spelt(code: bytes | None) -> str:
    return re.sub(r"(?<=[*()\[]) | (?=[,)\[\]])", "", " ".join((code or b"").decode().split()))
