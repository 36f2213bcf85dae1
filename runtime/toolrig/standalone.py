"""What the generated code of a standalone server uses."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from toolrig.base.product import Product, become

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime
    from toolrig.http.endpoints import Endpoint

__all__ = ["Product", "become", "run", "worker_routes"]


def run(server: Product) -> None:
    """Be that server's command line."""
    become(server)
    from toolrig.cli import command_line

    command_line()(prog_name=server.name)


def worker_routes(runtime: "Runtime") -> Sequence["Endpoint"]:
    """Where workers join and connect. In toolrig itself, the `remote` group brings these."""
    from toolrig.remote.controller.routes import worker_endpoints

    return worker_endpoints(runtime)
