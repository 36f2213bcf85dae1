"""A released import path, which generated packs use."""

from toolrig.base.model import JsonObject, Model

__all__ = ["JsonObject", "Model"]
