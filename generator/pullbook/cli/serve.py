import errno
import logging
from pathlib import Path

import click
from mkdocs.commands.serve import serve as run_server
from mkdocs.exceptions import MkDocsException

from pullbook.cli.common import config_option
from pullbook.cli.mkdocs_log import relayed
from pullbook.problems import PullbookError
from pullbook.publish.build import mkdocs_config
from pullbook.settings import load_workspace, open_config


@click.command()
@click.option("-a", "--dev-addr", metavar="HOST:PORT", help="Where to listen. Default: 127.0.0.1:8000.")
@config_option
def serve(dev_addr: str | None, config_file: Path) -> None:
    """Preview the site, and rebuild it when a seed or a page changes."""
    workspace = load_workspace(config_file)
    with relayed(logging.INFO):
        address = mkdocs_config(workspace, dev_addr=dev_addr).dev_addr
        try:
            # MkDocs reopens the file by name for each rebuild.
            run_server(open_config(config_file), dev_addr=dev_addr)  # type: ignore[arg-type]
        except MkDocsException as error:
            raise PullbookError(f"MkDocs stopped. {error.message}") from None
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
            raise PullbookError(f"{address} is in use. Choose another address with --dev-addr.") from None
