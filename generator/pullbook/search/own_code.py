"""The index's files about the user's stack: what each upgrade from the pin does, and the entries to mark."""

from collections.abc import Generator, Mapping

from pullbook.assemble.select import pin_rank, touches
from pullbook.model import Catalog, Entry, Repository
from pullbook.model.own_code import TouchTrace
from pullbook.model.unchecked import Unchecked
from pullbook.search.fragments import Linker, line_of
from pullbook.search.payload import File, stamped
from pullbook.views import your_upgrade as words
from pullbook.views.interface import UseGroup
from pullbook.views.parts import Code, joined
from pullbook.views.your_upgrade import OwnSection


def own_files(
    catalog: Catalog, repository: Repository, entries: Mapping[int, Entry], linker: Linker
) -> Generator[File, None, dict[str, object]]:
    """Yield a repository's files, and return what the manifest says of them."""
    own, listed = catalog.own_code, dict[str, object]()
    if (pin := catalog.pins.get(repository.key)) and pin.ref:
        listed["own"] = yield from _upgrades(catalog, repository, pin.ref, linker)
    if globs := catalog.watched.get(repository.key):
        *others, last = map(Code, globs)
        watched = {
            "paths": line_of(joined(" or ", joined(", ", *others), last)),
            "entries": [number for number, entry in entries.items() if touches(entry, globs)],
            "unread": [number for number, entry in entries.items() if entry.facts.files is None],
        }
        listed |= {"watched": globs, "inWatched": (yield from stamped("watched", watched))}
    if (trace := own.traces.get(repository.key)) and (trace.touches or trace.gaps or trace.unread):
        listed["touches"] = yield from stamped("touches", _touches(trace, entries, catalog))
    return listed


def _touches(trace: TouchTrace, entries: Mapping[int, Entry], catalog: Catalog) -> list[object]:
    """The marked entries by rank, and the gaps, each with the entry that it bears on if it is only one."""
    numbers = [number for number, entry in entries.items() if entry.key in trace.touches]
    numbers.sort(key=lambda n: (pin_rank(entries[n], catalog), entries[n].verdict.is_guess, -n))
    said = [(number, line_of(words.touched(trace.touches[entries[number].key]))) for number in numbers]
    unread = set(trace.unread)
    gaps: list[tuple[int | None, Unchecked]] = [(None, gap) for gap in trace.gaps]
    gaps += ((n, trace.unchecked_for({e.key})[-1]) for n, e in entries.items() if e.key in unread)
    return [words.TOUCHING, said, [(number, line_of(words.gap_sentence(gap))) for number, gap in gaps]]


def _upgrades(
    catalog: Catalog, repository: Repository, pin: str, linker: Linker
) -> Generator[File, None, str]:
    """A file for each target, which is loaded when it is chosen, and one that lists them."""
    upgrades, steps = catalog.own_code.upgrades.get(repository.key, {}), []
    for step in words.step_views(upgrades, catalog.own_code):
        sections = words.own_sections(step.tag, repository, catalog, linker.name_entry)
        file = yield from stamped("target", [_section(section, linker) for section in sections])
        steps.append(step._asdict() | {"file": file})
    own = {
        "steps": steps,
        "caption": words.steps_caption(pin, upgrades),
        "pinLabel": words.short_name(pin),
        "heading": words.HEADING,
        "elsewhere": list(map(line_of, words.not_checked_here(repository, catalog))),
    }
    return (yield from stamped("own", own))


def _section(section: OwnSection, linker: Linker) -> dict[str, object]:
    def group(group: UseGroup) -> dict[str, object]:
        return {
            "said": linker.line(group.said),
            "origin": linker.line(group.origin),
            "lines": [(linker.line(line.said), line.code) for line in group.lines],
            "advice": [(linker.line(said), diff) for said, diff in group.advice],
        }

    blocks = [
        {"heading": heading, "lead": linker.line(lead), "groups": list(map(group, groups))}
        for heading, lead, groups in section.blocks
    ]
    about = {"id": section.id, "heading": section.heading, "count": section.size, "isAlarm": section.is_alarm}
    return about | {"blocks": blocks}
