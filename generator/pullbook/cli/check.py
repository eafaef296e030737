"""`pullbook check`"""

import os
import sys
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import click
from packaging.utils import canonicalize_name

from pullbook.checkup.project import UserProject
from pullbook.checkup.run import Run
from pullbook.checkup.upgrades import check_project
from pullbook.cli.common import format_option, pins_option, progress, report_skipped, tell_user
from pullbook.cli.fixing import edit_options, make_edits, print_edits, refuse_both, steps_after
from pullbook.model.checkup import Checkup
from pullbook.model.interface import Finding
from pullbook.problems import UsageError
from pullbook.render.checkup import FORMS, Form, report
from pullbook.stack.found import top_of_clone


@click.command()
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(path_type=Path))
@click.option("--base", metavar="GITREF", help="Check just the pins that differ from this commit's.")
@click.option(
    "--package",
    "packages",
    metavar="NAME[==VERSION]",
    multiple=True,
    help="Check just this package, up to this version. Default: the latest release.",
)
@pins_option
@click.option("--probable", is_flag=True, help="Also list the lines that may break.")
@click.option("--offline", is_flag=True, help="Use what is cached, and fetch nothing.")
@edit_options
@format_option(*FORMS)
def check(
    folder: Path,
    base: str | None,
    packages: tuple[str, ...],
    pins: tuple[Path, ...],
    probable: bool,
    offline: bool,
    diff: bool,
    fix: bool,
    form: Form,
) -> None:
    """Say what upgrading a project's packages breaks.

    It needs no site. DIR defaults to the current folder, and only --fix changes it. Each pinned package
    that its code uses is checked, from its pin to the latest release.

    The exit code is 3 if a line certainly breaks, or else 1 if anything was not checked.
    """
    asked = dict(map(_name_and_version, packages))
    if base == "":
        raise UsageError("--base is empty. Name a commit, or leave the option out.")
    refuse_both(diff, fix)

    def checked() -> tuple[UserProject, Checkup]:
        project = UserProject(folder, pins)
        with progress() as watcher:
            run = Run(project, offline, watcher, partial(tell_user, "notice"))
            return project, check_project(run, asked, base)

    project, checkup = checked()
    findings: dict[str, list[Finding]] = {}
    for package in checkup.packages:  # one that has several pins has a result for each
        findings.setdefault(package.name, []).extend(line.finding for line in package.lines)
    if fix and make_edits(findings):
        project, checkup = checked()
        left = (
            replace(p, steps=steps_after(p.steps, p.new, findings.get(p.name, ()))) for p in checkup.packages
        )
        checkup = replace(checkup, packages=tuple(left))
    report_skipped(project.code.problems)
    if diff:
        is_whole = not checkup.unchecked and all(package.is_whole for package in checkup.packages)
        print_edits(findings, project.code.folders, is_whole)
    else:
        inside = project.folder.relative_to(top_of_clone(project.folder) or project.folder)
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        click.echo(
            report(checkup, form, with_probable=probable, folder="/".join(inside.parts), colour=colour)
        )
    click.get_current_context().exit(checkup.exit_code)


def _name_and_version(text: str) -> tuple[str, str | None]:
    name, has_version, version = (part.strip() for part in text.partition("=="))
    with suppress(ValueError):
        if version or not has_version:
            return canonicalize_name(name, validate=True), version or None
    raise UsageError(f"--package {text}: write a name, or a name and one version, as in `kiln==2.0`.")
