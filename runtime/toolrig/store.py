"""A released import path, for the type of `call.store`."""

from toolrig.state.store import Store, Tables

__all__ = ["Store", "Tables"]
