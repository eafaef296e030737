"""`pullbook init`"""

from pathlib import Path

import click

from pullbook.cli.common import config_option, say
from pullbook.publish.starter import starter_files, wheel_path, write_wheel
from pullbook.support.files import keep_out_of_git, write_atomically


@click.command()
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(path_type=Path, file_okay=False))
@config_option
def init(folder: Path, config_file: Path) -> None:
    """Create a site that is ready to build.

    DIR defaults to the current folder. Files that already exist are kept.
    """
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
    say(f"\nNext{there}: name the projects that you depend on, and the file that pins their versions.\n")
    say("  pullbook follow NVIDIA/TransformerEngine ../train/uv.lock\n  pullbook sync\n  pullbook build")
    say(f"\nOr save a pull request's page into {config.parent / 'seeds'}, and run `pullbook build`.")
