"""A stable import path, which the generated code of a standalone server uses."""

from toolrig.base.product import Product, become
from toolrig.remote.hooks import worker_routes

__all__ = ["Product", "become", "worker_routes"]
