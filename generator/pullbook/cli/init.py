"""`pullbook init`"""

from functools import partial
from pathlib import Path

import click

from pullbook.cli.common import config_option, pins_option, progress, report, say, tell_user
from pullbook.problems import UsageError
from pullbook.publish.starter import starter_files, wheel_path, write_wheel
from pullbook.support.files import keep_out_of_git, write_atomically


@click.command()
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(path_type=Path, file_okay=False))
@click.option(
    "--for",
    "code",
    metavar="CODE",
    type=click.Path(path_type=Path),
    help="Also follow this project's code, its pins and its packages' repositories.",
)
@pins_option
@config_option
def init(folder: Path, code: Path | None, pins: tuple[Path, ...], config_file: Path) -> None:
    """Create a site that is ready to build.

    DIR defaults to the current folder. Files that already exist are kept.
    """
    if pins and not code:
        raise UsageError("--pins chooses among a project's files, so it needs --for.")
    if code and not code.is_dir():
        raise UsageError(f"{code}: no such folder. Name the folder of your project.")
    config = folder / config_file
    had_config = config.exists()
    had_gitignore = (config.parent / ".gitignore").exists()
    files = {config.parent / name: text for name, text in starter_files(config.name).items()}
    wheel = config.parent / wheel_path()
    for path in [*files, wheel]:
        if path.exists() or path.is_symlink() or (path == wheel and any(wheel.parent.glob("*.whl"))):
            say(f"kept     {path.parent if path == wheel else path}")
            continue
        if path == wheel:
            write_wheel(path)
        else:
            write_atomically(path, files[path].encode())
        say(f"created  {path}")
    if had_config:
        say(f"\nCheck that {config} lists the pullbook plugin, and that git ignores its output.")
    elif had_gitignore:  # it is the user's, so the generated folders ignore themselves instead
        for generated in ("docs/changelog", "site"):
            keep_out_of_git(config.parent / generated)
    there = "" if folder == Path() else f", in {folder}"
    if code:
        _follow(code, pins, config, there)
        return
    say(f"\nNext{there}: name the projects that you depend on, and the file that pins their versions.\n")
    say("  pullbook follow NVIDIA/TransformerEngine ../train/uv.lock\n  pullbook sync\n  pullbook build")
    say(f"\nOr save a pull request's page into {config.parent / 'seeds'}, and run `pullbook build`.")


def _follow(code: Path, pins: tuple[Path, ...], config: Path, there: str) -> None:
    # These are slow to load, and a plain `init` needs none of them.
    from pullbook.checkup.following import following
    from pullbook.checkup.project import UserProject
    from pullbook.checkup.run import Run
    from pullbook.settings.edit import add_to_settings, editing

    with editing(config) as workspace, progress() as watcher:
        found = following(
            Run(UserProject(code, pins), False, watcher, partial(tell_user, "notice")), workspace
        )
        if found.additions:
            add_to_settings(config, found.additions)
    say("\n".join(["", *found.report]))
    report(found.problems)
    say(f"\nNext{there}: run `pullbook sync`, and then `pullbook build`.")
    if any(problem.severity == "error" for problem in found.problems):
        click.get_current_context().exit(1)
