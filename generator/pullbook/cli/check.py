"""`pullbook check`"""

import os
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import click
from packaging.utils import canonicalize_name

from pullbook.checkup.project import UserProject
from pullbook.checkup.run import Run
from pullbook.checkup.upgrades import check_project
from pullbook.cli.common import format_option, pins_option, progress, report_skipped, tell_user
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
@format_option(*FORMS)
def check(
    folder: Path,
    base: str | None,
    packages: tuple[str, ...],
    pins: tuple[Path, ...],
    probable: bool,
    offline: bool,
    form: Form,
) -> None:
    """Say what upgrading a project's packages breaks.

    It needs no site. DIR defaults to the current folder, and is only read. Each pinned package that its
    code uses is checked, from its pin to the latest release.

    The exit code is 3 if a line certainly breaks, or else 1 if anything was not checked.
    """
    asked = dict(map(_name_and_version, packages))
    if base == "":
        raise UsageError("--base is empty. Name a commit, or leave the option out.")
    project = UserProject(folder, pins)
    with progress() as watcher:
        checkup = check_project(Run(project, offline, watcher, partial(tell_user, "notice")), asked, base)
    report_skipped(project.code.problems)
    inside = project.folder.relative_to(top_of_clone(project.folder) or project.folder)
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    click.echo(report(checkup, form, with_probable=probable, folder="/".join(inside.parts), colour=colour))
    click.get_current_context().exit(checkup.exit_code)


def _name_and_version(text: str) -> tuple[str, str | None]:
    name, has_version, version = (part.strip() for part in text.partition("=="))
    with suppress(ValueError):
        if version or not has_version:
            return canonicalize_name(name, validate=True), version or None
    raise UsageError(f"--package {text}: write a name, or a name and one version, as in `kiln==2.0`.")
