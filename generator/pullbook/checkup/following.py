"""What a site must follow to be a project's changelog: its code, its pins and its packages' repositories."""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from pullbook.checkup.origins import Claim, claims
from pullbook.checkup.plan import Wanted, make_plan
from pullbook.checkup.run import Run
from pullbook.checkup.tags import NO_REPOSITORY, NotThereError, PackageTags
from pullbook.checkup.usage import Usage
from pullbook.github import full_name
from pullbook.problems import Problem, PullbookError
from pullbook.remote.partial import partial_clone
from pullbook.settings import Workspace
from pullbook.settings.edit import Addition
from pullbook.stack.follow import Follower
from pullbook.stack.found import Trust


class Following(NamedTuple):
    """The additions to a site's settings, with a line for each package. A failed search is an error."""

    additions: list[Addition]
    report: list[str]
    problems: list[Problem]


def following(run: Run, workspace: Workspace) -> Following:
    """Find the stack as `check` does."""
    project = run.project
    plan = make_plan(run, Usage(project.code), {}, None)
    problems = [Problem(each.place, each.reason, "warning") for each in plan.unchecked]
    left = [f"left   {each.name} out: {each.problem}" for each in plan.blocked]
    found: list[tuple[Wanted, Claim]] = []
    for name, wanted in sorted({each.old.package: each for each in plan.wanted[::-1]}.items()):
        try:
            found.append((wanted, _believed(wanted, run)))
        except NotThereError as error:
            left.append(f"left   {name} out: {error}.")
        except PullbookError as error:
            problems.append(Problem(name, str(error)))
    taken = (project.packages[wanted.old.package].taken for wanted, _ in found)
    files = sorted({each.file for each in taken if each.trust is not Trust.INSTALLED})
    follower = Follower(workspace)
    follower.follow(
        [os.path.relpath(project.folder / file) for file in files], [Path(os.path.relpath(project.folder))]
    )
    for wanted, claim in found:
        name = "/".join(filter(None, (claim.key.host, claim.key.repo)))
        if name.count("/") == 2:
            follower.add_repository(name, claim.git, dict(_settings(wanted, claim, files, run)))
        else:
            left.append(
                f"left   {wanted.old.package} out: {full_name(*claim.key)} is not named as owner/name."
            )
    return Following(follower.additions, [*follower.report, *left, *plan.notes], problems)


def _believed(wanted: Wanted, run: Run) -> Claim:
    reason = NotThereError(NO_REPOSITORY)
    with closing(run.published(wanted.old)) as published:
        for claim in claims(wanted, published, run):
            with partial_clone(run.cache, claim.origin, run.offline, run.progress) as remote:
                try:
                    tags = PackageTags(wanted.old.package, claim, remote)
                    tags.folder_at(tags.end_of(wanted.old))
                except NotThereError as error:
                    reason = error
                else:
                    return claim
    raise reason


def _settings(wanted: Wanted, claim: Claim, files: list[str], run: Run) -> Iterator[tuple[str, object]]:
    """What a history needs where the site would not come to the same pin by itself."""
    package = run.project.packages[wanted.old.package]
    if not claim.is_hearsay and not wanted.old.repository:  # its repository need not name it
        yield "packages", [package.name]
    has_rivals = package.pins[1:] or any(each.file in files for each in package.rivals)
    if has_rivals or package.taken.file not in files:
        yield "pin", wanted.old.value
