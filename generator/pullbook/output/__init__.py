"""Writing generated files: only ours, only when they change, and safely if interrupted."""

from pullbook.output.folder import OwnedFolder
from pullbook.output.ledger import Ledger, digest

__all__ = ["Ledger", "OwnedFolder", "digest"]
