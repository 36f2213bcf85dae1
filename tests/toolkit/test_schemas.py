"""The schemas that people write: what is checked, what is published, and what the models make of them."""

import json
import subprocess
import sys
from functools import reduce

import pytest

CLOSE = {"kind": "close", "reason": "done"}


def listed(session, name):
    [tool] = [tool for tool in session.run(session.client.list_tools).tools if tool.name == name]
    return tool.model_dump(by_alias=True, exclude_none=True)


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (
            {"change": {"kind": "close", "reason": "nope"}},
            '`change.reason` must be one of ["done", "duplicate"], not "nope".',
        ),
        ({"change": {"kind": "label"}}, "`change.labels` is required."),
        ({"change": {"kind": "shut"}}, '`change.kind` must be one of ["assign", "close", "label"], not "shut".'),
        ({"change": {"reason": "done"}}, "`change.kind` is required."),
        ({"change": 7}, "`change` must be object, not 7."),
        ({"change": {"kind": "label", "labels": ["a", "a"]}}, "`change.labels` may not have the same item twice."),
        ({"weight": 0.75}, "`weight` must be one of [0.5, 1, 2], not 0.75."),
        ({"hours": {"Ann": 1}}, '`hours` may not have the key "Ann": a key\'s pattern is ^[a-z]+$.'),
        ({"hours": {"ann": "1"}}, '`hours.ann` must be integer, not "1".'),
        ({"owner": {"team": "a", "user": "b"}}, "`owner` fits more than one of its options, and must fit exactly one."),
        ({"owner": {"user": 7, "team": 7}}, "`owner.team` must be string, not 7."),
    ],
)
def test_a_fault_is_named_and_nothing_else_is(tracker, arguments, problem):
    refused = tracker.fails("invalid_argument", "issue_change", **{"change": CLOSE, **arguments})
    assert refused.message == f"Bad arguments for issue_change: {problem}"


def test_formats_are_checked(tracker):
    wrong = {
        "due": ["2024-99-99Tbanana", "2024-02-30T00:00:00Z", "2024-01-01T00:00:00", "1700000000", "2024-01-01"],
        "day": ["2023-02-29", "20240101", "2024-01-01\n", "２０２４-01-01"],
        "id": ["7", "3f2b8c1e7a4d4e9b8c550d1e2f3a4b5c"],
        "link": ["no scheme", "https://example.com/a b"],
    }
    for name, values in wrong.items():
        for value in values:
            refused = tracker.fails("invalid_argument", "issue_change", change=CLOSE, **{name: value})
            assert f"`{name}` must have the format" in refused.message
    assert (
        "`change.to`" in tracker.fails("invalid_argument", "issue_change", change={"kind": "assign", "to": "@"}).message
    )


def test_formats_and_variants_are_typed_in_the_models(tracker):
    due = "2024-02-29T10:00:00+02:00"
    data = tracker.data(
        "issue_change", change=CLOSE, due=due, day="2024-01-01", id="3f2b8c1e-7a4d-4e9b-8c55-0d1e2f3a4b5c"
    )
    assert data == {"classes": ["Close", "datetime", "date", "UUID"], "due": due}


def test_a_recursive_type_is_checked_at_every_depth(tracker):
    def nested(leaf):
        return reduce(lambda part, _: {"op": "any", "parts": [part]}, range(30), leaf)

    assert tracker.data("issue_find", filter=nested({"op": "has", "word": "a"}))["words"] == 1
    tracker.fails("invalid_argument", "issue_find", filter=nested({"op": "has", "word": 7}))
    thread = {"text": "a", "replies": [{"text": "b", "parent": {"text": "c"}}]}
    assert tracker.data("issue_find", thread=thread, extra={"a": [["b"]]})["thread"] == thread
    tracker.data("issue_find", thread={"text": "a", "parent": None})
    refused = tracker.fails("invalid_argument", "issue_find", thread={"text": "a", "replies": [{"replies": []}]})
    assert "`thread.replies[0].text` is required" in refused.message
    assert "`extra.a[0][0]`" in tracker.fails("invalid_argument", "issue_find", extra={"a": [[7]]}).message


def test_a_sensitive_value_deep_in_a_recursive_type_is_not_logged(tracker):
    tracker.data("issue_find", thread={"text": "a", "key": "hush1", "parent": {"text": "b", "key": "hush2"}})
    assert "hush" not in json.dumps(tracker.data("audit_tail"))


def test_what_is_published_has_only_the_forms_that_clients_accept(tracker):
    change, find = listed(tracker, "issue_change"), listed(tracker, "issue_find")
    for keyword in ("$ref", "$defs", "oneOf", "const", "discriminator", "propertyNames", "deprecated_values"):
        assert f'"{keyword}"' not in json.dumps([change, find])
    parameters = change["inputSchema"]["properties"]
    assert parameters["change"]["anyOf"][1]["properties"]["kind"]["enum"] == ["close"]
    assert parameters["due"]["format"] == "date-time"
    assert change["title"] == "Change an issue"
    assert change["annotations"] == {"readOnlyHint": False, "destructiveHint": False, "idempotentHint": True}


def test_the_reference_shows_unions_and_maps(tracker_folder):
    page = (tracker_folder / "docs/reference/tracker.md").read_text()
    assert "| `change` | `object(kind=assign) \\| object(kind=close) \\| object(kind=label)` | required |" in page
    assert '| `change(kind=close).reason` | `"done" \\| "duplicate"` | required |' in page
    assert "| `hours` | `map[string, integer]` |" in page
    assert "| `thread.replies` | `array[Comment]` |" in page
    assert "| `resources/read tracker://issues/{number}{?view}` (`application/json`) | `read` | `issues:read` |" in page


@pytest.mark.parametrize("answer", [{"n": "oops"}, {"n": -1}, {"n": True}, {}, {"code": "fine"}])
def test_a_result_that_breaks_its_schema_is_a_bug(tracker, answer):
    result = tracker.run(tracker.client.call_tool, "issue_count", {"answer": answer})
    assert result.is_error
    assert result.structured_content["data"]["code"] == "internal"
    assert "oops" not in result.model_dump_json()


def test_an_alias_works_and_is_not_listed(tracker):
    assert tracker.data("issue_edit", change=CLOSE) == {"classes": ["Close"]}
    assert "issue_edit" not in [tool.name for tool in tracker.run(tracker.client.list_tools).tools]
    assert tracker.data("audit_tail")["entries"][-1]["tool"] == "issue_change"


def test_what_is_deprecated_works_and_says_so(tracker):
    assert tracker.call("issue_count", answer={"n": 1}).message == "`issue_count` is deprecated: Use issue_find."
    assert tracker.call("issue_change", change=CLOSE, level="high").message == ""
    told = tracker.call("issue_change", change=CLOSE, level="urgent", quiet=False).message
    assert told == "`level: urgent` is deprecated: Use high. `quiet` is deprecated: It does nothing."
    assert listed(tracker, "issue_count")["description"].startswith("Deprecated: Use issue_find.")
    parameters = listed(tracker, "issue_change")["inputSchema"]["properties"]
    assert parameters["level"]["description"] == "Rank. `urgent` is deprecated: Use high."
    assert parameters["quiet"]["deprecated"] is True


def test_the_pack_passes_its_contract_tests(tracker_folder, tracker_pack):
    (tracker_folder / "test_contract.py").write_text(
        "from toolrig.testing.contract import Contract\nclass TestContract(Contract):\n    pack = 'tracker'\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", "-p", "toolrig.testing.plugin", "--basetemp", "scratch"]
    run = subprocess.run(command, cwd=tracker_folder, capture_output=True, text=True)
    assert "29 passed" in run.stdout, run.stdout
    assert run.returncode == 0
