"""Writing generated files: only ours, only when they change, and safely if interrupted."""

from pullbook.output.cache import digest, digest_bytes, keep, recall
from pullbook.output.folder import OwnedFolder
from pullbook.output.ledger import Ledger

__all__ = ["Ledger", "OwnedFolder", "digest", "digest_bytes", "keep", "recall"]
