"""The parsed options of one commit: what `args.name` finds once its parser has run."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from pullbook.interface.python.facts import Stored
from pullbook.model.symbols import ABSENT, Doubt, Symbol, SymbolState


def option_key(name: str) -> Symbol:
    """The name of a parsed option."""
    return Symbol("option", "args", (name,))


class ParsedOptions:
    """They are in no listing, or a release would tell of each removed flag twice."""

    def __init__(self, stored: Iterable[tuple[str, Stored]]) -> None:
        self.states: dict[str, SymbolState] = {}
        self._stored_as: dict[str, str] = {}  # for each flag
        self._computed: dict[str, str] = {}  # a glob of names that are not written out, and its file
        every = sorted(stored, key=lambda item: not item[1].flags)
        parsing = {path for path, option in every if option.flags}
        for path, (name, flags, is_always) in every:
            if not name.isidentifier():
                self._computed.setdefault(name, path)
            elif is_always and path in parsing:  # an assignment in any other file may never run
                self.states[name] = self._present(name) or SymbolState("option", path)
                self._stored_as |= dict.fromkeys(flags, name)
            else:
                self.states.setdefault(name, SymbolState("absent", doubt=Doubt("sometimes set", path)))

    def state(self, name: str) -> SymbolState:
        """What the commit says of an option."""
        computing = (
            SymbolState("unknown", f) for glob, f in self._computed.items() if fnmatchcase(name, glob)
        )
        return self._present(name) or next(computing, None) or self.states.get(name, ABSENT)

    def successor(self, name: str, new: "ParsedOptions") -> Symbol | None:
        """Where another commit stores the flag that this one stores under a name."""
        flags = (flag for flag, stored in self._stored_as.items() if stored == name)
        return next((option_key(new._stored_as[flag]) for flag in flags if flag in new._stored_as), None)

    def _present(self, name: str) -> SymbolState | None:
        return state if (state := self.states.get(name, ABSENT)).is_present else None
