"""The steps of a transfer, as the controller asks each end for them. They travel in the `transfer` operation."""

from typing import Literal, TypeAlias

from toolrig.base.model import JsonObject
from toolrig.remote.link.messages import Body

# A source takes the first three, a destination the next four, and both take the last.
StepName: TypeAlias = Literal["list", "seek", "read", "receipt", "open", "write", "deliver", "clear"]


class StepAddress(Body):
    """The keys that every step has, beside its own."""

    id: str
    step: str


class ListReply(Body):
    """The manifest travels as a blob."""

    type: str
    skipped: list[str]


class OpenRequest(Body):
    """The manifest travels as a blob."""

    resume: bool


class OpenReply(Body):
    """How far the destination has got, and the digest of that much. `refused` holds places in the manifest."""

    offset: int
    total: int
    sha256: str
    entries: int
    refused: list[int]
    skipped: list[str]


class SeekRequest(Body):
    offset: int
    refused: list[int]


class ReadRequest(Body):
    offset: int
    size: int


class Digest(Body):
    """The answer to `seek` and `read`: the digest of the stream so far. What was read travels as a blob."""

    sha256: str


class WriteRequest(Body):
    """The bytes travel as a blob."""

    offset: int


class DeliverReply(Body):
    """The change under which the destination's checkpoints have the delivery, if they do."""

    change_id: str | None = None


class Receipt(Body):
    """What was delivered, or None: the request of `deliver`, and the answer to `receipt` and `clear`."""

    receipt: JsonObject | None
