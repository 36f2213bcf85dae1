"""What a handler answers, and what the pipeline makes of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pydantic_core import to_json

from toolrig.base.errors import ToolError
from toolrig.base.model import JsonObject, to_json_value

Output_co = TypeVar("Output_co", covariant=True)

# Existing clients branch on these names, so they are part of the wire format. `code` is the finer key.
_ERROR_TYPES = {
    "not_found": "FileNotFoundError",
    "already_exists": "FileExistsError",
    "not_a_file": "IsADirectoryError",
    "not_a_directory": "NotADirectoryError",
    "permission_denied": "PermissionError",
    "denied_path": "PermissionError",
    "insufficient_scope": "PermissionError",
    "timeout": "TimeoutError",
    "internal": "RuntimeError",
}


@dataclass(frozen=True, slots=True)
class Image:
    data: bytes
    mime_type: str


@dataclass(frozen=True, slots=True)
class Reply(Generic[Output_co]):
    """A handler's output, for when it comes with a message, images or MCP `_meta`."""

    output: Output_co
    message: str = ""
    images: Sequence[Image] = ()
    meta: JsonObject | None = None


@dataclass(slots=True)
class Result:
    """The outcome of a call, the same on every transport. `data` holds plain JSON values."""

    ok: bool
    message: str
    data: Any
    images: Sequence[Image] = ()
    meta: JsonObject | None = None
    _encoded: bytes | None = field(default=None, init=False, repr=False, compare=False)

    @classmethod
    def success(cls, returned: object) -> "Result":
        """From what a handler returns: its output, or a `Reply` that holds it."""
        reply = returned if isinstance(returned, Reply) else Reply(returned)
        return cls(True, reply.message, to_json_value(reply.output), reply.images, reply.meta)

    @classmethod
    def failure(cls, error: ToolError) -> "Result":
        data = {
            "status": "not_found" if error.code == "not_found" else "error",
            "error_type": _ERROR_TYPES.get(error.code, "ValueError"),
            **{key: to_json_value(value) for key, value in error.data.items()},
            "code": error.code,
            "message": error.message,
        }
        return cls(ok=False, message=error.message, data=data)

    @property
    def code(self) -> str | None:
        return None if self.ok else str(self.data["code"])

    def envelope(self) -> JsonObject:
        return {"ok": self.ok, "message": self.message, "data": self.data}

    def encoded(self) -> bytes:
        """The envelope as compact JSON. It is kept, so change a result with `dataclasses.replace`."""
        if self._encoded is None:
            self._encoded = to_json(self.envelope(), inf_nan_mode="null")
        return self._encoded

    def raise_if_failed(self) -> None:
        if not self.ok:
            raise ToolError(self.data["code"], self.message, **self.data)
