"""Check each of a project's upgrades, side by side, and go on when one fails."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pullbook.check.code.folders import UserCode
from pullbook.checkup.plan import Wanted, make_plan
from pullbook.checkup.run import Run
from pullbook.checkup.sides import Sides, open_sides
from pullbook.checkup.usage import Usage
from pullbook.history.credits import RangeCredits
from pullbook.history.git.clone import GitError
from pullbook.interface.project import Interface
from pullbook.model.checkup import Checkup, PackageResult, TouchedLine
from pullbook.model.interface import InterfaceChange, MadeBy
from pullbook.model.steps import Steps
from pullbook.model.unchecked import is_settled
from pullbook.problems import PullbookError
from pullbook.support.workers import map_batches

_NO_ENVIRONMENT = (
    "Only your own code was searched. Install into `.venv` to also check whether your other packages break."
)


def check_project(run: Run, asked: Mapping[str, str | None], base: str | None) -> Checkup:
    """Find the upgrades, and check each. `asked` has any packages to check alone, with any versions."""
    usage = Usage(run.project.code)
    plan = make_plan(run, usage, asked, base)
    state = run.project.code.state() if plan.wanted else b""

    def check(batch: Sequence[Wanted]) -> PackageResult:
        result = _result_of(batch[0], usage.top_names, state, run)
        # The steps have weighed what was not read of the code, but not a pin that may be another.
        gaps = (
            each for each in (*plan.unchecked, *result.unchecked) if each.subject in ("pins", "repository")
        )
        if result.steps and any(gaps):
            return replace(result, steps=result.steps._replace(newest_safe=None))
        return result

    results: list[PackageResult] = []
    try:
        for result in map_batches(check, plan.wanted, 1):
            results.append(result)
    except PullbookError as error:  # a worker was killed
        results += (_failed(wanted, str(error)) for wanted in plan.wanted[len(results) :])
    if any(each.read for each in results) and len(run.project.packages) > 1 and not run.project.installed:
        plan.notes.append(_NO_ENVIRONMENT)
    packages = sorted([*results, *plan.blocked], key=lambda package: package.name)
    return Checkup(tuple(packages), tuple(dict.fromkeys(plan.unchecked)), tuple(plan.notes))


def _result_of(wanted: Wanted, imported: frozenset[str], state: bytes, run: Run) -> PackageResult:
    name, pin = wanted.pin.package, wanted.pin
    run.progress(f"Checking {name}", 0, None)
    try:
        with open_sides(wanted, imported, run) as sides:
            result = _compared(wanted, sides, state, run)
    except (PullbookError, GitError, OSError, MemoryError) as error:
        return _failed(wanted, str(error) or "memory ran out. Check it alone, with `--package`.")
    except Exception as error:  # a fault that one package brings out must not cost the others' answers
        return _failed(wanted, f"Pullbook failed on it, with {error!r}. Please report that.")
    return replace(
        result,
        pin_file=pin.file,
        pin_line=pin.line,
        old=sides.old.name,
        new=sides.new.name,
        repo=sides.claim.key if sides.claim else None,
        without_repo=sides.without_repo,
        unchecked=(*run.project.gaps_after(pin), *sides.unchecked, *result.unchecked),
    )


def _failed(wanted: Wanted, problem: str) -> PackageResult:
    pin, old, new = wanted.pin, wanted.old.value, wanted.new.value if wanted.new else None
    return PackageResult(
        name=pin.package, pin_file=pin.file, pin_line=pin.line, old=old, new=new, problem=problem
    )


def _compared(wanted: Wanted, sides: Sides, state: bytes, run: Run) -> PackageResult:
    """What is found is kept until the code, the pins, either side or a release between changes."""
    name = wanted.pin.package
    if not (interface := sides.interface):
        return PackageResult(name=name, steps=Steps((), sides.route.start))
    key = "result", run.project.folder, name, sides.old, sides.new
    inputs = state, run.project.versions, sides.route, wanted.folders
    if kept := interface.cache.get(key, PackageResult, inputs):
        return kept
    result = _searched(wanted, sides, interface, run)
    lacks_fetch = sides.route.between and result.steps and not result.steps.is_whole  # it may work next time
    if lacks_fetch or not is_settled(result.unchecked):
        return result
    return interface.cache.put(key, result, inputs)


def _searched(wanted: Wanted, sides: Sides, interface: Interface, run: Run) -> PackageResult:
    # These are slow to load, and a repeated check needs none of them.
    from pullbook.check.dependency import DependencyNames
    from pullbook.check.findings import touching
    from pullbook.check.versions import refused

    name, old, new = wanted.pin.package, interface.at(sides.old.commit), interface.at(sides.new.commit)
    assert old and new
    code = UserCode([run.project.folder])  # its own, since a check notes on it which files failed
    version = sides.new.version if sides.new.version and not sides.new.version.is_prerelease else None
    dependency = DependencyNames(name, old, new, version, code)
    report, conflicts, unchecked = touching(
        interface, dependency, code, [name], run.progress, sides.route, wanted.holds_for
    )
    assert report
    credits = RangeCredits(
        interface.clone, sides.claim.key.repo if sides.claim else "", old.commit, new.commit
    )

    def made_by(commits: tuple[str, ...]) -> tuple[MadeBy, ...]:
        return credits.made_by(commits) if sides.claim else ()

    changes = [replace(change, entries=made_by(change.commits)) for change in report.changes]
    return PackageResult(
        name=name,
        read=report.code,
        lines=tuple(sorted(_lines(changes), key=lambda line: line.finding.location.start)),
        steps=report.steps,
        conflicts=(*refused(run.project.versions, old, new, interface, made_by), *conflicts),
        unchecked=unchecked,
        titles=credits.titles,
    )


def _lines(changes: Sequence[InterfaceChange]) -> Iterator[TouchedLine]:
    for change in changes:
        bare = replace(change, findings=())
        yield from (TouchedLine(each, bare) for each in change.findings)
