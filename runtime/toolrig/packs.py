"""A released import path, which generated packs use."""

from toolrig.catalog.packs import Group, Pack, load_packs

__all__ = ["Group", "Pack", "load_packs"]
