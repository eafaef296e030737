"""Whether a function, used as a decorator, leaves a signature as it was."""

import ast
from collections.abc import Iterator

from pullbook.interface.python.syntax import Function, dotted, first_parameter, parameters_of, statements_in


def keeping_decorator(function: Function) -> Function | None:
    """The function, or the one that it makes, if that returns its argument or only a plain wrapper of it."""
    if not isinstance(function.body[-1], ast.Return):
        return None
    inner = {node.name: node for node in function.body if isinstance(node, Function)}
    argument, returned = first_parameter(function), set(_returned(function))
    if not argument or not returned <= {argument, *inner}:
        return None
    made = [inner[name] for name in returned if name in inner]
    if all(_hands_on(wrapper, argument) for wrapper in made):
        return None if _is_rebound(function, {argument, *returned}) else function
    is_factory = len(returned) == 1 and not (
        any(_calls(function, argument)) or _is_rebound(function, returned)
    )
    return keeping_decorator(made[0]) if is_factory else None


def _returned(function: Function) -> Iterator[str]:
    """The name that each `return` gives, looking through `cast` and `wraps`. Any other value is empty."""
    for statement in statements_in([node for node in function.body if not isinstance(node, Function)]):
        match statement:
            case ast.Return(ast.Name(name)):
                yield name
            case ast.Return(ast.Call(helper, [*_, ast.Name(name)])) if dotted(helper).endswith(
                ("cast", "wraps")
            ):
                yield name
            case ast.Return():
                yield ""


def _hands_on(wrapper: Function, wrapped: str) -> bool:
    """Whether it takes `*args, **kwargs` alone, and calls the wrapped function with exactly those."""
    names = {kind: argument.arg for argument, kind, _ in parameters_of(wrapper)}
    if list(names) != ["*", "**"] or not all(
        dotted(each).endswith("wraps") for each in wrapper.decorator_list
    ):
        return False
    calls = list(map(ast.unparse, _calls(wrapper, wrapped)))
    # Any other use of the dictionary may take a keyword out of it, or put one in.
    uses = sum(isinstance(node, ast.Name) and node.id == names["**"] for node in ast.walk(wrapper))
    is_exact = set(calls) == {f"{wrapped}(*{names['*']}, **{names['**']})"}
    return is_exact and uses == len(calls) and not _is_rebound(wrapper, {names["*"]})


def _calls(function: Function, name: str) -> Iterator[ast.Call]:
    return (node for node in ast.walk(function) if isinstance(node, ast.Call) and dotted(node.func) == name)


def _is_rebound(function: Function, names: set[str]) -> bool:
    statements = statements_in(function.body)
    targets = (
        part for each in statements for part in getattr(each, "targets", [getattr(each, "target", None)])
    )
    nodes = (node for target in targets if target for node in ast.walk(target) if isinstance(node, ast.Name))
    return any(node.id in names and isinstance(node.ctx, ast.Store) for node in nodes)
