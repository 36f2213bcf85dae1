"""A released import path, which generated packs use."""

from toolrig.catalog.stubs import Binding, Stub, bind

__all__ = ["Binding", "Stub", "bind"]
