"""A stable import path, which handlers imported from OpenAPI use."""

from toolrig.engines.rest import Api

__all__ = ["Api"]
