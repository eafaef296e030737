"""Writing generated files: only ours, only when they change, and safely if interrupted."""

from pullbook.output.cache import Ledger, digest, digest_bytes, keep, recall
from pullbook.output.folder import OwnedFolder

__all__ = ["Ledger", "OwnedFolder", "digest", "digest_bytes", "keep", "recall"]
