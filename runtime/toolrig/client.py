"""A stable import path, which generated clients use."""

from toolrig.base.errors import ToolError
from toolrig.mcp.client import Connection

__all__ = ["Connection", "ToolError"]
