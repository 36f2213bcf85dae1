import asyncio
import threading

import mcp_types as types
import pytest
from mcp import MCPError

from tests.permissions.user import ERAS, User
from tests.support.waiting import wait_for
from toolrig.core.asking import Answer

YES = {"approval": types.ElicitResult(action="accept")}
WRITE = {"kind": "write"}


def one_round(rig, arguments, **options):
    return rig.run(rig.client.session.call_tool, "drill_do", arguments, allow_input_required=True, **options)


def audited(rig):
    return [(entry["tool"], entry.get("code")) for entry in rig.data("audit_tail")["entries"]]


@pytest.mark.parametrize("era", ERAS)
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_approvals_and_questions_on_real_transports(serve, make_http, ran, transport, era):
    user = User(answer=str.upper)
    progress = []

    async def on_progress(done, total, message):
        progress.append(message)

    def check(rig):
        rig.data("drill_do", **WRITE)
        rig.data("drill_do", **WRITE)
        asked = rig.run(rig.call_async, "drill_ask", {"questions": ["one", "two"]}, progress_callback=on_progress)
        assert asked.data == ["ONE", "TWO"]
        assert wait_for(lambda: progress) == ["answered"]
        assert audited(rig) == [("drill_do", None), ("drill_do", None), ("drill_ask", None)]

    if transport == "stdio":
        check(serve("--pack", "drill", "--mode", "ask", client_options=user.client(era)))
    else:
        check(make_http(packs=["drill"], mode="ask").connect(**user.client(era)))
    assert sorted(user.messages) == [*['Allow drill_do?\nkind: "write"'] * 2, "one", "two"]
    assert ran() == ["write", "write", "ask"]


@pytest.mark.parametrize("era", ERAS)
@pytest.mark.parametrize("action", ["decline", "cancel"])
def test_no_means_no(drill, ran, era, action):
    rig = drill(mode="ask", client_options=User(action).client(era))
    rig.fails("declined", "drill_do", **WRITE)
    assert ran() == []
    assert rig.data("drill_ask", questions=["Which?"]) == ["(declined)"]


@pytest.mark.parametrize("era", ERAS)
def test_choices_become_an_enum(drill, era):
    user = User(answer=lambda _: "b")
    assert drill(client_options=user.client(era)).data("drill_ask", questions=["Which?"], choices=["a", "b"]) == ["b"]
    assert user.forms[0].requested_schema["properties"]["answer"]["enum"] == ["a", "b"]


@pytest.mark.parametrize("era", ERAS)
def test_without_elicitation_only_a_viewer_can_answer(drill, ran, era):
    rig = drill(mode="ask", client_options={"mode": ERAS[era]})
    rig.fails("nobody_to_ask", "drill_do", **WRITE)

    async def viewer(call, question):
        return Answer(accepted=True)

    rig.runtime.fallback_asker = viewer
    rig.data("drill_do", **WRITE)
    assert ran() == ["write"]


def test_a_client_that_fails_to_ask_approves_nothing(drill, ran):
    async def broken(context, form):
        return types.ErrorData(code=types.INTERNAL_ERROR, message="no screen")

    rig = drill(mode="ask", client_options={"elicitation_callback": broken})
    assert "no screen" in rig.fails("nobody_to_ask", "drill_do", **WRITE).message
    assert ran() == []


def test_cancelling_a_call_withdraws_its_question(drill, ran):
    shown = threading.Event()

    async def never(context, form):
        shown.set()
        await asyncio.Event().wait()

    rig = drill(mode="ask", client_options={"elicitation_callback": never})
    pending = rig.start("drill_do", **WRITE)
    wait_for(shown.is_set)
    pending.cancel()
    wait_for(lambda: ("drill_do", "cancelled") in audited(rig))
    assert ran() == []


def test_an_answer_that_nobody_asked_for_is_ignored(drill, ran):
    rig = drill(mode="ask", client_options=User().client("new"))
    assert isinstance(one_round(rig, WRITE, input_responses=YES), types.InputRequiredResult)
    with pytest.raises(MCPError, match="requestState"):
        one_round(rig, WRITE, input_responses=YES, request_state="made up")
    assert ran() == []


def test_an_approval_works_once_and_only_for_its_arguments(drill, ran):
    rig = drill(mode="ask", client_options=User().client("new"))
    ticket = one_round(rig, WRITE).request_state
    with pytest.raises(MCPError, match="another call"):
        one_round(rig, {"kind": "execute"}, input_responses=YES, request_state=ticket)
    assert not one_round(rig, WRITE, input_responses=YES, request_state=ticket).is_error
    with pytest.raises(MCPError, match="used already"):
        one_round(rig, WRITE, input_responses=YES, request_state=ticket)
    assert ran() == ["write"]


def test_a_retry_without_the_answer_is_asked_again(drill, ran):
    rig = drill(mode="ask", client_options=User().client("new"))
    again = one_round(rig, WRITE, request_state=one_round(rig, WRITE).request_state)
    assert ran() == []
    assert not one_round(rig, WRITE, input_responses=YES, request_state=again.request_state).is_error
    assert audited(rig) == [("drill_do", None)]


def test_an_approval_belongs_to_its_client_and_not_to_one_of_the_same_name(make_http, ran):
    server = make_http(packs=["drill"], mode="ask")
    first, second = (server.connect(server.token(name="twin"), **User().client("new")) for _ in range(2))
    ticket = one_round(first, WRITE).request_state
    with pytest.raises(MCPError, match="another call"):
        one_round(second, WRITE, input_responses=YES, request_state=ticket)
    assert ran() == []
    assert not one_round(first, WRITE, input_responses=YES, request_state=ticket).is_error


def test_an_unanswered_question_expires(drill, ran):
    rig = drill(mode="ask", ask_timeout_s=0.2, client_options=User().client("new"))
    ticket = one_round(rig, WRITE).request_state
    wait_for(lambda: ("drill_do", "nobody_to_ask") in audited(rig))
    with pytest.raises(MCPError, match="expired"):
        one_round(rig, WRITE, input_responses=YES, request_state=ticket)
    assert ran() == []
