"""Which tools exist: packs, their specs, hooks, stubs and translations."""

from toolrig.catalog.catalog import Catalog

__all__ = ["Catalog"]
