"""`pullbook serve`"""

import logging
from pathlib import Path

import click

from pullbook.cli.common import config_option, relayed
from pullbook.publish.build import preview
from pullbook.settings import load_workspace


@click.command()
@click.option("-a", "--dev-addr", metavar="HOST:PORT", help="Where to listen. Default: 127.0.0.1:8000.")
@config_option
def serve(dev_addr: str | None, config_file: Path) -> None:
    """Preview the site, and rebuild it when its files change."""
    with relayed(logging.INFO):
        preview(load_workspace(config_file), dev_addr)
