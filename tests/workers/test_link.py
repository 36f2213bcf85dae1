"""The link by itself, over sockets in memory that break where a seed says."""

import asyncio
import random

import pytest

from toolrig.remote.link.link import FRAGMENT_BYTES, Link, LinkBroken
from toolrig.remote.link.messages import Message


class Pipe:
    """Hands over `lasts` frames, and loses the rest."""

    def __init__(self, inbox, outbox, lasts=float("inf")):
        self._inbox, self.send, self._lasts = inbox, outbox.put, lasts

    async def receive(self):
        if self._lasts <= 0:
            raise ConnectionError("cut")
        self._lasts -= 1
        return await self._inbox.get()


async def join(left, right, lasts):
    one, other = asyncio.Queue(), asyncio.Queue()
    ends = [(left, Pipe(one, other, lasts[0]), right.received), (right, Pipe(other, one, lasts[1]), left.received)]
    tasks = [asyncio.create_task(link.carry(pipe, received, 600)) for link, pipe, received in ends]
    for _ in range(100):
        await asyncio.sleep(0)
    for task in tasks:
        task.cancel()
    assert not [end for end in await asyncio.gather(*tasks, return_exceptions=True) if isinstance(end, LinkBroken)]


@pytest.mark.parametrize("seed", range(10))
def test_each_message_arrives_once_and_in_its_lanes_order(seed):
    chance = random.Random(seed)
    sent, arrived = ([], []), ([], [])

    async def exchange():
        links = Link(arrived[1].append), Link(arrived[0].append)
        for number in range(60):
            side, bulk = chance.randrange(2), chance.random() < 0.5
            sizes = chance.choices([0, 1, FRAGMENT_BYTES, FRAGMENT_BYTES + 1], k=chance.randrange(3))
            sent[side].append(Message({"number": number, "bulk": bulk}, [bytes([number]) * size for size in sizes]))
            links[side].send(sent[side][-1], bulk=bulk)
            if chance.random() < 0.5:
                await join(*links, [chance.randrange(4), chance.randrange(4)])
        for _ in range(5):
            await join(*links, [1_000, 1_000])

    asyncio.run(exchange())
    for side in (0, 1):
        assert sorted(arrived[side], key=lambda one: one.body["bulk"]) == sorted(
            sent[side], key=lambda one: one.body["bulk"]
        )


def test_a_call_overtakes_bulk_data():
    arrived = []

    async def exchange():
        sender = Link(arrived.append)
        sender.send(Message({"is": "chunk"}, [bytes(4 * FRAGMENT_BYTES)]), bulk=True)
        sender.send(Message({"is": "call"}))
        await join(sender, Link(arrived.append), [1_000, 1_000])

    asyncio.run(exchange())
    assert [message.body["is"] for message in arrived] == ["call", "chunk"]


@pytest.mark.parametrize("turns", range(8))
def test_a_cancellation_is_not_lost_as_the_socket_breaks(turns):
    async def race():
        broken = Pipe(asyncio.Queue(), asyncio.Queue(), lasts=0)
        task = asyncio.create_task(Link(print).carry(broken, 0, 600))
        for _ in range(turns):
            await asyncio.sleep(0)
        in_time = task.cancel()
        await asyncio.gather(task, return_exceptions=True)
        assert task.cancelled() == in_time

    asyncio.run(race())


class SlowPipe:
    """Takes a turn of the event loop for each kilobyte. Its link has a beat every 20 turns, so gives up after 160."""

    def __init__(self, inbox, outbox):
        self._inbox, self.send = inbox, outbox.put

    async def receive(self):
        frame = await self._inbox.get()
        for _ in range(len(frame) // 1024):
            await asyncio.sleep(0)
        return frame


def test_a_large_message_crosses_a_slow_link_without_a_silence(monkeypatch):
    """Time is counted in turns, so the machine's speed plays no part."""
    sleep, arrived = asyncio.sleep, []

    async def in_turns(seconds):
        for _ in range(int(seconds) or 1):
            await sleep(0)

    async def exchange():
        one, other, done = asyncio.Queue(), asyncio.Queue(), asyncio.get_running_loop().create_future()
        sender, receiver = Link(print), Link(done.set_result)
        sender.send(Message({"content": "x" * 2_000_000}))
        ends = [sender.carry(SlowPipe(one, other), 0, 160), receiver.carry(SlowPipe(other, one), 0, 160)]
        await asyncio.wait([done, *map(asyncio.create_task, ends)], return_when=asyncio.FIRST_COMPLETED)
        arrived.append(len(done.result().body["content"]))

    monkeypatch.setattr(asyncio, "sleep", in_turns)
    asyncio.run(exchange())
    assert arrived == [2_000_000]
