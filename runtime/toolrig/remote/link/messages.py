"""What a controller and a worker say to each other once they have shaken hands.

The two may be releases apart. So a message ignores keys that it does not know, and a new key needs a default. Any other
change needs a new protocol version: see `handshake`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeAlias

from pydantic import ConfigDict, Field

from toolrig.base.model import JsonObject, Model
from toolrig.core.asking import Offer

# The controller asks for the first five, and the worker for the last two.
Operation: TypeAlias = Literal["call", "preview", "reset", "agree", "transfer", "ask", "progress"]


@dataclass(frozen=True, slots=True)
class Message:
    """A JSON object, and raw bytes that travel beside it."""

    body: JsonObject = field(default_factory=dict)
    blobs: Sequence[bytes] = ()


class Body(Model):
    """The typed form of a message's JSON."""

    model_config = ConfigDict(extra="ignore")

    @classmethod
    def of(cls, message: Message) -> Self:
        return cls.model_validate(message.body)

    def message(self, blobs: Sequence[bytes] = ()) -> Message:
        return Message(self.model_dump(), blobs)


class Envelope(Body):
    """Around every message. It has one of `request`, `cancel` and `reply`, which is the request's number."""

    request: int | None = None
    cancel: int | None = None
    reply: int | None = None
    # A request's operation. It is any text, as a newer peer may know more of them.
    do: str | None = None
    body: JsonObject | None = None
    # A reply has these in place of `body` when the request failed.
    error: str | None = None
    reason: str | None = Field(default=None, alias="message")


class OnBehalfOf(Body):
    """The controller's call that a request is made for, and its caller."""

    call: str
    client: str
    actor: Literal["agent", "person"]
    unproven: bool
    scopes: list[str] | None
    # Whether the caller wants to hear of progress.
    progress: bool
    # Whether the controller will show the result as text, so that pages are measured in that form.
    reads_text: bool = False
    # For the worker's history of changes. The first release did not send it.
    logical_session_id: str | None = None
    # Who signed in, for the worker's audit log.
    subject: str | None = None


class ToolRequest(Body):
    tool: str
    arguments: JsonObject
    caller: OnBehalfOf


class CallRequest(ToolRequest):
    """`call`: run a tool, and keep its result within `limit` bytes."""

    limit: int
    # From the worker's `preview`, if a person approved a change of files.
    approved_files: dict[str, str | None] | None = None


class CallReply(Body):
    """The images travel as blobs, and `images` has their media types."""

    ok: bool
    text: str = Field(alias="message")
    data: Any
    images: list[str]
    meta: JsonObject | None
    # More than was asked for, if a parameter raised it.
    limit: int
    # Whether the handler was entered.
    begun: bool


class ResetReply(Body):
    """What a reset did: calls that had not begun, reads that had, and changes that were left to finish."""

    queued: int = 0
    reads: int = 0
    preserved: int = 0


class TransferTerms(Body):
    """One end of a transfer. Only a destination's terms have the `type` of what will arrive."""

    id: str
    path: str
    type: str | None = None
    overwrite: bool = False
    logical_session_id: str | None = None


class AgreeRequest(ToolRequest):
    """`agree`: take on one end of the transfer that this tool call starts."""

    terms: TransferTerms


class AgreeReply(Body):
    """The path as that machine spells it. A source also says what `type` of thing is there."""

    path: str
    type: str | None = None


class Progress(Body):
    call: str
    text: str = Field(alias="message")


class AskRequest(Body):
    call: str
    kind: Literal["approval", "question"]
    text: str
    choices: list[str]
    # Only a worker that sends `offers`, even empty, takes a `FullAskReply`.
    offers: list[Offer] | None = None
    diff: str = ""


class AskReply(Body):
    """Workers of the first release fail on any further key."""

    accepted: bool
    text: str = ""


class FullAskReply(AskReply):
    offer: Offer | None = None
    dismissed: bool = False
