"""What is known of the base classes that a project takes from elsewhere."""

import builtins
import re
from collections.abc import Collection
from functools import cache
from importlib import import_module

# These take no arguments, and give a class nothing that its users ask for.
EMPTY_BASE = re.compile(r"(?:(?:abc|typing|typing_extensions)\.)?(?:object|ABC|Generic|Protocol)")

# Parts of the standard library whose classes can be asked what they have.
_STANDARD = {"abc", "argparse", "collections", "collections.abc", "contextlib", "enum", "http.client", "io"}
_STANDARD |= {"json", "logging", "queue", "threading", "typing"}
# The most common base class from outside, in the projects that Pullbook is made for.
_TORCH_MODULE = frozenset(
    """add_module apply bfloat16 buffers children compile cpu cuda double eval extra_repr float forward
    get_buffer get_extra_state get_parameter get_submodule half load_state_dict modules named_buffers
    named_children named_modules named_parameters parameters register_buffer register_parameter
    requires_grad_ set_extra_state share_memory state_dict to to_empty train training type zero_grad
    __call__""".split()  # noqa: SIM905
)


@cache
def known_members(base: str) -> Collection[str] | None:
    """What a base class has, if that is known."""
    module, _, name = base.replace("typing_extensions.", "typing.").rpartition(".")
    if module.startswith("torch.nn") and name == "Module":
        return _TORCH_MODULE
    if name == "NamedTuple":
        return dir(tuple)
    library = import_module(module) if module in _STANDARD else None if module else builtins
    return dir(getattr(library, name)) if library and hasattr(library, name) else None


def may_have_fields(base: str) -> bool:
    """Whether a base class may be a dataclass or the like, and so give its subclasses fields."""
    return not known_members(base) and not base.endswith(("Mixin", "BaseModel", "BaseSettings"))
