"""What a pack names as a hook to take workers. Importing it loads nothing of the controller."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime
    from toolrig.http.endpoints import Endpoint


def worker_routes(runtime: "Runtime") -> Sequence["Endpoint"]:
    """Where workers join and connect."""
    from toolrig.remote.controller.routes import worker_endpoints

    return worker_endpoints(runtime)
