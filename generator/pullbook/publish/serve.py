"""Run MkDocs' preview server for `pullbook serve`."""

import errno

from mkdocs.commands.serve import serve
from mkdocs.exceptions import MkDocsException

from pullbook.problems import PullbookError
from pullbook.publish.build import mkdocs_config
from pullbook.settings import Workspace, open_config


def preview(workspace: Workspace, dev_addr: str | None) -> None:
    address = mkdocs_config(workspace, dev_addr=dev_addr).dev_addr
    try:
        # MkDocs reopens the file by name for each rebuild.
        serve(open_config(workspace.config_file), dev_addr=dev_addr)  # type: ignore[arg-type]
    except MkDocsException as error:
        raise PullbookError(f"MkDocs stopped. {error.message}") from None
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        raise PullbookError(f"{address} is in use. Choose another address with --dev-addr.") from None
