import asyncio

import pytest

from toolrig.core.asking import Answer
from toolrig.core.call import Call, Caller
from toolrig.core.permissions.hosts import ask_for_host


class Person:
    def __init__(self, reply):
        self.asked = []
        self._reply = reply

    async def __call__(self, call, question):
        self.asked.append(question)
        await asyncio.sleep(0)
        return self._reply(question)


def command(rig, asker=None, **mixins):
    tool = rig.runtime.catalog.tools["run_shell"]
    return Call(rig.runtime, tool, Caller("test", asker=asker), {"command": "pip install x", **mixins})


def test_a_host_is_refused_at_once_where_nobody_can_be_asked(rig):
    verdict = rig.run(ask_for_host, command(rig), "example.test", 443)
    assert not verdict.allowed
    assert "cannot ask" in verdict.reason


@pytest.mark.parametrize("accepted", [True, False])
def test_one_answer_settles_all_connections_of_one_call(rig, accepted):
    person = Person(lambda question: Answer(accepted))

    async def connect_five_times(call):
        return await asyncio.gather(*(ask_for_host(call, "Example.test.", 443) for _ in range(5)))

    assert [verdict.allowed for verdict in rig.run(connect_five_times, command(rig, person))] == [accepted] * 5
    assert len(person.asked) == 1
    assert "example.test:443" in person.asked[0].text
    assert "pip install x" in person.asked[0].text
    rig.run(connect_five_times, command(rig, person))
    assert len(person.asked) == 2


def test_a_grant_covers_that_host_and_port_in_later_calls(rig):
    person = Person(lambda question: Answer(True, offer=question.offers[0]))
    assert rig.run(ask_for_host, command(rig, person), "example.test", 443).allowed
    assert rig.run(ask_for_host, command(rig), "example.test", 443).allowed
    assert not rig.run(ask_for_host, command(rig), "example.test", 22).allowed
    assert not rig.run(ask_for_host, command(rig), "www.example.test", 443).allowed


def test_a_question_ends_with_its_call(rig):
    async def away(call, question):
        call.ended.set()
        await asyncio.Event().wait()

    verdict = rig.run(ask_for_host, command(rig, away), "example.test", 443)
    assert not verdict.allowed
    assert "ended" in verdict.reason
