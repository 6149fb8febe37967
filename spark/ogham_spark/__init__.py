"""Write, query and read an Ogham store from Apache Spark. docs/scaling.md is the manual."""

from ._segtool import SegtoolError
from ._store import Report, Staged, Store

__all__ = ["Report", "SegtoolError", "Staged", "Store"]
