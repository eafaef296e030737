"""The `pullbook` command. Each subcommand is the module of its name."""

import atexit
import gc
import importlib
import io
import sys
from typing import Any

import click

from pullbook.cli.common import tell_user
from pullbook.problems import PullbookError

COMMANDS = (
    *("check", "init", "follow", "add", "sync", "generate", "build", "serve"),
    *("read", "status", "log", "show", "upgrade", "find"),
)


class Commands(click.Group):
    """Imports only the command that runs, and is the one place where an error becomes a message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        """Name the commands, in the order of the help."""
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Import one command."""
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        """Run a command, and turn an expected failure into a message and an exit code."""
        # Nearly everything that a run allocates lives to its end, so frequent collections only cost time.
        gc.set_threshold(1_000_000)
        atexit.register(gc.freeze)
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="replace")
        try:
            return super().invoke(ctx)
        except PullbookError as error:
            tell_user("error", str(error))
            ctx.exit(error.exit_code)
        except BrokenPipeError:
            raise  # click ends quietly when `head` stops reading
        except OSError as error:
            tell_user("error", f"{error.filename}: {error.strerror}." if error.filename else str(error))
            ctx.exit(1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pullbook")
def main() -> None:
    """Turn GitHub pull requests into a searchable changelog site."""
