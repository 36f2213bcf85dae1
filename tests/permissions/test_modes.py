import pytest

from tests.permissions.user import User
from toolrig import Caller, ToolrigError
from toolrig.core.permissions.allowlist import objection

KINDS = ["read", "note", "write", "execute", "gated_read", "gated_write"]
TABLE = {
    "auto": "runs runs runs runs runs runs",
    "guarded": "runs runs runs runs asks asks",
    "ask": "runs runs asks asks asks asks",
    "allowlist": "runs runs runs refused refused refused",
    "plan": "runs runs refused refused asks refused",
    "readonly": "runs refused refused refused asks refused",
}
PATTERNS = ["git status", "git diff *", "echo *", "py* *", "cat docs/*.md"]


@pytest.mark.parametrize("mode", TABLE)
def test_each_mode_decides_from_effect_and_gated(drill, ran, mode):
    rig = drill(mode=mode)
    verdicts = {None: "runs", "nobody_to_ask": "asks", "mode_refused": "refused"}
    found = [verdicts[rig.call("drill_do", kind=kind).code] for kind in KINDS]
    assert found == TABLE[mode].split()
    assert ran() == [kind for kind, verdict in zip(KINDS, found, strict=True) if verdict == "runs"]


def test_a_person_needs_no_approval_but_obeys_the_mode(drill):
    person = Caller(client="viewer", actor="person")
    drill(mode="ask", caller=person).data("drill_do", kind="gated_write")
    drill(mode="readonly", caller=person).fails("mode_refused", "drill_do", kind="write")


def test_an_approval_covers_nested_calls(drill, ran):
    user = User()
    drill(mode="ask", client_options=user.client()).data("drill_do", kind="write", then="gated_write")
    assert (len(user.forms), ran()) == (1, ["write", "gated_write"])


def test_a_parent_that_was_never_approved_covers_nothing(drill, ran):
    user = User("decline")
    drill(mode="guarded", client_options=user.client()).fails("declined", "drill_do", then="gated_write")
    assert (user.messages, ran()) == (['Allow drill_do?\nkind: "gated_write"'], ["read"])


def test_nested_calls_obey_the_mode(drill, ran):
    drill(mode="plan").fails("mode_refused", "drill_do", kind="note", then="write")
    assert ran() == ["note"]


def test_the_allowlist_matches_the_command_parameter(drill, ran, monkeypatch):
    monkeypatch.setenv("TOOLRIG_ALLOWED_COMMANDS", "git status, pytest *")
    rig = drill(mode="allowlist")
    rig.data("drill_do", kind="execute", command="pytest -x")
    assert "git status, pytest *" in rig.fails("mode_refused", "drill_do", kind="execute", command="make").message
    assert "no command" in rig.fails("mode_refused", "drill_do", kind="execute").message
    assert ran() == ["execute"]


def test_a_malformed_pattern_stops_the_server(drill):
    with pytest.raises(ToolrigError, match="unfinished quote"):
        drill(allowed_commands=["echo 'a"])


@pytest.mark.parametrize(
    "command",
    [
        "git status",
        "  git \t 'status' ",
        "git diff",
        "git diff HEAD@{1} -- '*.py'",
        "echo 'a; b | c' \"(d) > e\" f\\&g",
        "echo '$HOME' \"\\$5\" issue#4 ''#5",
        "pytest -k 'a or b'",
        "cat docs/a.md",
    ],
)
def test_plain_matching_commands_are_allowed(command):
    assert objection(command, PATTERNS) is None


@pytest.mark.parametrize(
    "command",
    [
        *(f"echo a{joint}touch b" for joint in (";", "&&", "||", "|", "&", "\n", "\r", " #'\n", "\\\n")),
        *(f"echo {word}" for word in ("$(id)", "`id`", '"$(id)"', "'x[$(id)]'", "$HOME", '"$HOME"', "$'a'", "<(id)")),
        *(f"echo a {rest}" for rest in ("> b", ">> b", "< b", "# b", "'open", "\\", "\\'; id \\'", '"\\\\"; id "b"')),
        """echo "'"; id "'" """,
        "",
        "git",
        "git status --short",
        "git difftool",
        "'git status'",
        "echoes",
        "A=1 git status",
        "pyx=1 touch b",
        "cat docs/a.md other.md",
    ],
)
def test_anything_else_is_refused(command):
    assert objection(command, PATTERNS)
