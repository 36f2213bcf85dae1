"""The steps of a transfer at its source and at its destination. Each takes and gives a message, and may block."""

import json
import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from toolrig.base.errors import ToolError, from_os_error
from toolrig.base.model import JsonObject
from toolrig.jail.workspace import Location
from toolrig.remote.link.messages import Message
from toolrig.remote.link.peer import unknown_operation
from toolrig.remote.transfer import manifest
from toolrig.remote.transfer.manifest import Entry
from toolrig.remote.transfer.receiver import Receiver
from toolrig.remote.transfer.records import TransferRecord, TransferRecords
from toolrig.remote.transfer.sender import Stream, list_source, locate_source
from toolrig.remote.transfer.staging import Staging, is_protected, locate_destination
from toolrig.remote.transfer.steps import (
    Digest,
    ListReply,
    OpenReply,
    OpenRequest,
    ReadRequest,
    Receipt,
    SeekRequest,
    WriteRequest,
)

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime


class End:
    """One end of one transfer. Its steps run one at a time, in the order in which they were asked for."""

    def __init__(self, runtime: "Runtime", id: str) -> None:
        self._id = id
        self._workspace = runtime.workspace
        self._records = runtime.services.get(TransferRecords)
        self._listed: tuple[Location, list[Entry]] | None = None
        self._stream: Stream | None = None
        self._receiver: Receiver | None = None

    def step(self, name: str, request: Message, abandoned: threading.Event) -> Message:
        try:
            match name:
                case "list":
                    return self._list()
                case "seek":
                    return self._seek(SeekRequest.of(request), abandoned)
                case "read":
                    return self._read(ReadRequest.of(request))
                case "receipt":
                    return Receipt(receipt=self._receipt()).message()
                case "open":
                    return self._open(OpenRequest.of(request), request.blobs[0], abandoned)
                case "write":
                    return self._write(WriteRequest.of(request), request.blobs[0])
                case "deliver":
                    return self._deliver(Receipt.of(request).receipt)
                case "clear":
                    return self._clear()
        except OSError as error:
            record = self._records.find(self._id)
            raise from_os_error(error, record.path if record else None) from error
        raise unknown_operation(name)

    def close(self) -> None:
        for opened in (self._stream, self._receiver):
            if opened:
                with suppress(OSError):
                    opened.close()
        self._stream = self._receiver = None

    def _list(self) -> Message:
        source = locate_source(self._workspace, self._records.get(self._id).path)
        entries, skipped = list_source(self._workspace, source)
        self._listed = source, entries
        return ListReply(type=entries[0].kind, skipped=manifest.shown(skipped)).message([manifest.encode(entries)])

    def _seek(self, request: SeekRequest, abandoned: threading.Event) -> Message:
        """Leave out what the destination refused, and pass over what it has."""
        if self._listed is None:
            raise _out_of_step()
        self.close()
        source, entries = self._listed
        refused = [entries[index].path for index in request.refused]
        self._stream = Stream(source, manifest.without(entries, refused))
        self._stream.skip_to(request.offset, abandoned)
        return Digest(sha256=self._stream.digest.hexdigest()).message()

    def _read(self, request: ReadRequest) -> Message:
        if self._stream is None or self._stream.offset != request.offset:
            raise _out_of_step()
        data = self._stream.read(request.size)
        return Digest(sha256=self._stream.digest.hexdigest()).message([data])

    def _receipt(self) -> JsonObject | None:
        """What was delivered, if this transfer was. A crash may have kept the news from the controller."""
        record = self._records.find(self._id)
        if record is None or record.receipt is None:
            return None
        staging = self._staging(record)
        if staging is None or staging.inode() == record.inode:
            return None
        receipt: JsonObject = json.loads(record.receipt)
        return receipt

    def _open(self, request: OpenRequest, listing: bytes, abandoned: threading.Event) -> Message:
        self.close()
        record = self._records.get(self._id)
        listed = manifest.decode(listing)
        destination = locate_destination(self._workspace, record.path, listed[0].kind, record.overwrite)
        refused = self._refused(listed, destination)
        entries = manifest.without(listed, [listed[index].path for index in refused])
        staging = self._staging(record)
        if staging is None or not staging.folder.absolute.is_dir():
            staging = Staging.beside(destination, self._id)
        self._records.stage(self._id, os.fsencode(staging.folder.absolute))
        staging = Staging(staging.folder, destination)
        receiver = self._receiver = Receiver(staging, entries)
        if not (staging.prepare(listing) and request.resume and receiver.resume(abandoned)):
            receiver = self._receiver = Receiver(staging, entries)
            receiver.start()
        return OpenReply(
            offset=receiver.offset,
            total=receiver.total,
            sha256=receiver.digest.hexdigest(),
            entries=len(entries) - 1,
            refused=refused,
            skipped=manifest.shown([listed[index] for index in refused]),
        ).message()

    def _refused(self, listed: list[Entry], destination: Location) -> list[int]:
        """The places in the list of what may not land here. A folder stands for all that is in it."""
        closed = {
            entry.path: index for index, entry in enumerate(listed) if is_protected(self._workspace, destination, entry)
        }
        return [index for path, index in closed.items() if path.rpartition("/")[0] not in closed]

    def _write(self, request: WriteRequest, data: bytes) -> Message:
        # A receiver that fails is not put back: the chunks behind this one must not land after a hole.
        receiver, self._receiver = self._receiver, None
        if receiver is None or receiver.offset != request.offset:
            self._receiver = receiver
            raise _out_of_step()
        try:
            receiver.write(data)
        except BaseException:
            receiver.close()
            raise
        self._receiver = receiver
        return Message()

    def _deliver(self, receipt: JsonObject | None) -> Message:
        if self._receiver is None or receipt is None:
            raise _out_of_step()
        record = self._records.get(self._id)
        # Much may have happened at the destination since it was last looked at.
        locate_destination(self._workspace, record.path, receipt["type"], record.overwrite)
        self._receiver.seal(receipt["sha256"])
        self._records.about_to_deliver(self._id, self._receiver.staging.inode(), json.dumps(receipt))
        self._receiver.deliver(record.overwrite)
        return Message()

    def _clear(self) -> Message:
        """Remove all that is left of the transfer but a receipt, which keeps it from being delivered twice."""
        self.close()
        receipt = self._receipt()
        if (record := self._records.find(self._id)) and (staging := self._staging(record)):
            if receipt is None and record.receipt is not None:
                self._records.stage(self._id, os.fsencode(staging.folder.absolute))
            staging.remove()
        if receipt is None:
            self._records.forget(self._id)
        return Receipt(receipt=receipt).message()

    def _staging(self, record: TransferRecord) -> Staging | None:
        root = self._workspace.root
        folder = Path(os.fsdecode(record.staging)) if record.staging else None
        if folder is None or not folder.is_relative_to(root) or folder.resolve() != folder:
            return None
        location = Location(root, folder.relative_to(root).parts)
        try:
            return Staging(location, self._workspace.resolve(record.path))
        except ToolError:
            return Staging(location, location)


def _out_of_step() -> ToolError:
    return ToolError("bad_transfer", "The two ends of the transfer fell out of step. Try again.")
