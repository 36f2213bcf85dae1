"""Redoing a plain move as a move, so that what the history has no copy of, such as ignored files, goes along."""

from typing import NamedTuple

from toolrig import Call, Location
from toolrig.engines.checkpoints.paths import located
from toolrig.engines.checkpoints.presence import Actor
from toolrig.engines.files import changes, disk
from toolrig.engines.files.journal import Journal
from toolrig.engines.files.steps import key_of
from toolrig.engines.files.transaction import Transaction


class Move(NamedTuple):
    change_id: str
    source: Location
    destination: Location


def undone_move(call: Call, change_id: str) -> Move | None:
    """None unless that change was one move and nothing else, and can be made again as it was. It blocks."""
    record = call.service(Journal).find(change_id)
    if not (record and record.undone and record.tool == "file_move" and len(record.outcome) == 2):
        return None
    # Only the destination has a fingerprint.
    old, new = sorted(record.outcome, key=lambda path: record.outcome[path] is not None)
    source, destination = located(call.workspace.root, old), located(call.workspace.root, new)
    if disk.status(destination) or disk.fingerprint(source) != record.outcome[new]:
        return None
    return Move(record.id, source, destination)


async def move_again(call: Call, ticket: int, move: Move, logical_session_id: str | None) -> list[str]:
    """The caller holds the lock. Returns the two paths."""
    ends = [move.source, move.destination]
    paths = [key_of(end) for end in ends]
    actor = Actor.of(call, paths)
    actor.logical_session_id = logical_session_id or actor.logical_session_id
    async with changes.carried_out(call, Transaction(call, ticket, ends, move.change_id), actor) as change:
        await change.move(move.source, move.destination)
    return paths
