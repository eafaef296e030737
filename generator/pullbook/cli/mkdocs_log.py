"""MkDocs' log, in Pullbook's voice."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from pullbook.cli.common import tell_user


class _Relay(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage().removeprefix("pullbook: ").removeprefix("notice: ")
        if record.levelno >= logging.ERROR:
            tell_user("error", message)
        elif record.levelno >= logging.WARNING or message.startswith("warning: "):
            tell_user("warning", message.removeprefix("warning: "))
        elif not message.startswith("Page skipped"):  # said of each shell
            tell_user("notice", message)


@contextmanager
def relayed(level: int) -> Iterator[None]:
    logger, relay = logging.getLogger("mkdocs"), _Relay(level)
    logger.setLevel(level)
    logger.addHandler(relay)
    try:
        yield
    finally:
        logger.removeHandler(relay)
